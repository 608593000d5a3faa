kernelpad_sources(commandSources kpad)
add_executable(kpad ${commandSources})
target_link_libraries(kpad PRIVATE kernelpad_core CLI11::CLI11 nlohmann_json::nlohmann_json)
kernelpad_group_sources(kpad)
target_compile_options(kpad PRIVATE ${lightOptimisation})

if(KERNELPAD_WINDOW)
    kernelpad_sources(windowSources kernelpad)
    add_executable(kernelpad ${windowSources})
    target_link_libraries(kernelpad PRIVATE kernelpad_ui)
    add_dependencies(kernelpad kpad) # Its worker.
endif()
