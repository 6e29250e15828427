# Where .ci/run keeps the compilers from conda-forge.
compilers=${XDG_CACHE_HOME:-$HOME/.cache}/stint/compilers
warnings='-DSTINTI_SHOW_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror'
