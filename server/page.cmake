# Tells page.c where page.html is, and the hashes by which its policy allows the script and the style.

# The SHA-256 of the text in the one element of that name, in base 64.
function(hash_element result html name)
  string(REGEX MATCH "<${name}[^>]*>(.*)</${name}>" element "${html}")
  string(SHA256 hex "${CMAKE_MATCH_1}")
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

set(page ${CMAKE_CURRENT_LIST_DIR}/page.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} html)
hash_element(script "${html}" script)
hash_element(style "${html}" style)
set_property(SOURCE page.c PROPERTY OBJECT_DEPENDS ${page})
set_property(SOURCE page.c PROPERTY COMPILE_DEFINITIONS
  PAGE_FILE="${page}" PAGE_SCRIPT_HASH="${script}" PAGE_STYLE_HASH="${style}")
