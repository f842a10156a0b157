# Turns a program's --help into its manual page, so that the two cannot differ.
#
# usage: cmake -DPROGRAM=PATH -DSUMMARY=TEXT -DVERSION=X -DOUTPUT=FILE -P man.cmake
#
# In the help, "Usage:" begins the first line, a heading ends in a colon, and indented lines are
# either examples or terms with their text in a further column. "Commands:" have helps of their own.

# Sets `usage`, and `body` to the rest as roff. `heading` is the macro for the headings.
function(read_help heading)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR NOT help MATCHES "^Usage: ([^\n]+)(\n.*)")
    message(FATAL_ERROR "${PROGRAM} ${ARGN} --help did not work: ${status}")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  string(REPLACE "\\" "\\e" text "${CMAKE_MATCH_2}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REGEX REPLACE "\n\n(  -)" "\n\nOptions:\n\\1" text "${text}")
  string(REGEX REPLACE "\n  ((tour|curl)[^\n]*)" "\n.IP \"\" 4\n.EX\n\\1\n.EE" text "${text}")
  string(REGEX REPLACE "\n   +" "\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n  \\1\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n  ([^\n]+)" "\n.TP\n.B \\1" text "${text}")
  string(REGEX REPLACE "\n\n([A-Z][a-z ]+):\n" "\n${heading} \\1\n" text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  set(usage "${usage}" PARENT_SCOPE)
  set(body "${text}" PARENT_SCOPE)
  set(help "${help}" PARENT_SCOPE)
endfunction()

get_filename_component(name ${PROGRAM} NAME)
string(TOUPPER ${name} title)
read_help(.SH)
string(REGEX MATCHALL "\n.SH [^\n]+" headings "${body}")
foreach(heading ${headings})
  string(TOUPPER "${heading}" capitals)
  string(REPLACE "${heading}" "${capitals}" body "${body}")
endforeach()
set(page ".TH ${title} 1 \"\" \"tourd ${VERSION}\"\n.nh\n.ad l\n.SH NAME\n${name} \\- ${SUMMARY}\n")
string(APPEND page ".SH SYNOPSIS\n.B ${usage}\n.SH DESCRIPTION${body}")

string(REGEX MATCH "\nCommands:(\n  [^\n]+)+" commands "${help}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${commands}")
foreach(command ${commands})
  string(STRIP ${command} command)
  string(TOUPPER ${command} capitals)
  read_help(.SS ${command})
  string(APPEND page ".SH ${title} ${capitals}\n.B ${usage}\n.PP${body}")
endforeach()

set(others tour tourd tour-train)
list(REMOVE_ITEM others ${name})
list(JOIN others " (1),\n.BR " others)
file(WRITE ${OUTPUT} "${page}.SH SEE ALSO\n.BR ${others} (1)\n")
