# pinhole_embed(TARGET SYMBOL ROOT FILE...) compiles the files into TARGET as
# `const EmbeddedFile SYMBOL[]` (see base/embedded.h), each named by its path under ROOT.
# Run as a script, this file writes that source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(pinhole_embed target symbol root)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} -DROOT=${root} "-DFILES=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(source "#include \"base/embedded.h\"\n")
set(index 0)
foreach(path IN LISTS FILES)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(APPEND source "static _Alignas(16) const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "${source}const EmbeddedFile ${SYMBOL}[] = {\n${table}    {0, 0, 0}};\n")
