# weir_install_notices(FOLDER COMPONENT package...) installs the licences of the code that is compiled
# into Weir's binaries, and of these further packages, as Debian gives them, with the texts they cite.
function(weir_install_notices folder component)
  foreach(name libboost-context-dev libclang-19-dev libcli11-dev libfmt-dev llvm-19-dev
          nlohmann-json3-dev ${ARGN})
    set(file /usr/share/doc/${name}/copyright)
    if(EXISTS ${file})
      file(REAL_PATH ${file} file)
      install(FILES ${file} DESTINATION ${folder}/${name} COMPONENT ${component})
    endif()
  endforeach()
  install(DIRECTORY /usr/share/common-licenses DESTINATION ${folder} COMPONENT ${component} OPTIONAL
          FILES_MATCHING REGEX "/(Apache-2.0|L?GPL-[23])$")
endfunction()
