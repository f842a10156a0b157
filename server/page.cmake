# Joins the files of page/ into the one that is served, and tells page.c where that is and the hashes
# by which its policy allows the script and the style.

# Each comes after those that it imports. They become one module, so their top-level names must differ.
set(scripts common.js daemon.js inputs.js examples.js curl.js map.js gestures.js figures.js view.js main.js)

function(read_page_files result)
  set(joined "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

function(sha256_in_base64 result content)
  string(SHA256 hex "${content}")
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  set(text "")
  foreach(place RANGE 42) # three hexadecimal digits make two in base 64
    math(EXPR from "${place} / 2 * 3")
    string(SUBSTRING ${hex}00 ${from} 3 digits)
    math(EXPR value "(0x${digits} >> (6 - ${place} % 2 * 6)) & 63")
    string(SUBSTRING ${alphabet} ${value} 1 letter)
    string(APPEND text ${letter})
  endforeach()
  set(${result} ${text}= PARENT_SCOPE)
endfunction()

read_page_files(html index.html)
read_page_files(style style.css)
read_page_files(script ${scripts})
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
string(REPLACE [[<link rel="stylesheet" href="style.css">]] "<style>${style}</style>" html "${html}")
string(REPLACE [[ src="main.js">]] ">${script}" html "${html}")

set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
file(WRITE ${page} "${html}")
sha256_in_base64(script_hash "${script}")
sha256_in_base64(style_hash "${style}")
set_property(SOURCE page.c PROPERTY OBJECT_DEPENDS ${page})
set_property(SOURCE page.c PROPERTY COMPILE_DEFINITIONS
  PAGE_FILE="${page}" PAGE_SCRIPT_HASH="${script_hash}" PAGE_STYLE_HASH="${style_hash}")
