# Joins web/index.html with the styles and scripts that it names, as a C array for page.c. This runs while
# configuring, so it needs no program for the build machine; a change to any of the files configures again.
function(stint_embed_page folder)
  set(web ${folder}/web)
  file(READ ${web}/index.html page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/index.html)

  string(REGEX MATCHALL "<link rel=\"stylesheet\"[^>]*>|<script src=[^>]*></script>" tags "${page}")
  foreach(tag IN LISTS tags)
    string(REGEX MATCH "[a-z_]+\\.(css|js)" name "${tag}")
    file(READ ${web}/${name} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/${name})
    if(name MATCHES "css$")
      string(REPLACE "${tag}" "<style>\n${text}</style>" page "${page}")
    else()
      string(REPLACE "${tag}" "<script>\n${text}</script>" page "${page}")
    endif()
  endforeach()

  set(made ${CMAKE_CURRENT_BINARY_DIR}/page)
  file(WRITE ${made}/template.html "${page}")
  file(READ ${made}/template.html digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  # file(GENERATE) leaves an unchanged file alone, so configuring again rebuilds nothing.
  file(GENERATE OUTPUT ${made}/page_template.h
       CONTENT "static const unsigned char page_template[] = {\n${bytes}0};\n")
  set_property(SOURCE ${folder}/page.c APPEND PROPERTY INCLUDE_DIRECTORIES ${made})
endfunction()

stint_embed_page(${CMAKE_CURRENT_LIST_DIR})
