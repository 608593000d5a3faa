set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# For code with little work to do, and for code whose speed no user can notice. They take a quarter and a third less time
# to compile.
set(lightOptimisation $<$<CONFIG:Release>:-O1>)
set(leastOptimisation $<$<CONFIG:Release>:-Og>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It otherwise spends a tenth of its time collecting its own garbage. The size is in kilobytes.
    add_compile_options(--param=ggc-min-heapsize=1000000)
endif()
if(KERNELPAD_WERROR)
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror)
    # Designated initialisers leave members at their defaults on purpose.
    add_compile_options(-Wno-missing-field-initializers)
    # GCC 12 reports overlaps and unset values inside std::string and std::optional that cannot occur.
    add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
else()
    # A user's first build need not spend its time on checking every format string.
    add_compile_definitions(FMT_CONSTEVAL=)
endif()
add_link_options(LINKER:--as-needed)
if(KERNELPAD_SANITIZE)
    set(sanitizerFlag -fsanitize=${KERNELPAD_SANITIZE})
    add_compile_options(${sanitizerFlag} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(${sanitizerFlag})
    # The simulator's fences order a kernel's memory, which tests/thread_sanitizer.supp leaves out.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # The sloppiness is what ccache needs to work with precompiled headers.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Every source in the named folders and below, so that a new file needs no entry here.
function(kernelpad_sources result)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE sources)
    list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE headers)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${sources} ${headers})
    set(${result} ${files} PARENT_SCOPE)
endfunction()
