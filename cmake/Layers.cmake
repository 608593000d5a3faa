# Each folder of core/ and of ui/ is a target, which may use only the folders that were declared before it.

# Compiles a target's sources in groups of about equal size. Most of a source's time goes to the templates that its
# neighbours need too, so larger groups make the first build quicker, and the one after an edit slower.
function(kernelpad_group_sources target)
    set(mostBytesInGroup 180000)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${KERNELPAD_UNITY} UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    # Each family of instructions has its own add() and multiply(), and spends its time in the optimiser anyway.
    list(FILTER sources EXCLUDE REGEX "/sim/instructions/")
    set(total 0)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        file(SIZE ${source} bytes)
        list(APPEND starts ${total})
        math(EXPR total "${total} + ${bytes}")
    endforeach()
    foreach(source start IN ZIP_LISTS sources starts)
        math(EXPR group "${start} * (${total} / ${mostBytesInGroup} + 1) / ${total}")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${target}_${group})
    endforeach()
endfunction()

# Makes the object library TOP_FOLDER of the present directory's FOLDER, and adds it to the list `layers`.
function(kernelpad_layer folder)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME top)
    set(target ${top}_${folder})
    kernelpad_sources(sources ${folder})
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${folder}.layered)
    set(check ${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake)
    add_custom_command(OUTPUT ${stamp} DEPENDS ${sources} ${check} VERBATIM COMMENT "Checking what ${top}/${folder} uses"
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DTARGET=${target} "-DLAYERS=${layers}" -DSTAMP=${stamp}
                -P ${check})
    add_library(${target} OBJECT ${sources} ${stamp})
    kernelpad_group_sources(${target})
    target_link_libraries(${target} PRIVATE ${top}_settings ${ARGN})
    set(layers ${layers} ${target} PARENT_SCOPE)
endfunction()

# Has `target` use the precompiled header of `owner`, which must have the same flags, and is made of the rest.
function(kernelpad_share_headers target owner)
    if(target STREQUAL owner)
        target_precompile_headers(${target} PRIVATE ${ARGN})
    else()
        target_precompile_headers(${target} REUSE_FROM ${owner})
    endif()
endfunction()
