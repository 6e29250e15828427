      subroutine fixed_form
      implicit none
      include 'gptl.inc'
      include 'gptlmpi.inc'
      if (gptlstart('fixed form') .ne. 0) stop 1
      if (gptlstop('fixed form') .ne. 0) stop 1
      end
