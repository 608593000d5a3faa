# Run as a script. Writes OUTPUT, with what MOC makes of each header under ROOT/ui that has a Q_OBJECT.
# AUTOMOC would give moc the include path, and it then reads all of Qt's headers for each of ours.
file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/ui/*.h)
foreach(header IN LISTS headers)
    file(STRINGS ${ROOT}/${header} isObject REGEX "^ *Q_OBJECT")
    if(isObject)
        execute_process(COMMAND ${MOC} -DQT_NO_KEYWORDS -f${header} ${ROOT}/${header} OUTPUT_VARIABLE code
                        COMMAND_ERROR_IS_FATAL ANY)
        string(APPEND whole "${code}")
    endif()
endforeach()
file(WRITE ${OUTPUT} "${whole}")
