#pragma once

#include "app/kpad/arguments.h"

#include <CLI/CLI.hpp>

namespace kp::cli {

/// One value for each use, so that the option does not swallow a file name that follows it.
inline void addRepeatable(CLI::App& app, const std::string& name, Words& target, const std::string& form,
                          const std::string& help) {
    app.add_option_function<Words>(
           name, [&target](const Words& values) { target = values; }, help)
        ->type_name(form)
        ->allow_extra_args(false);
}

template <typename Value>
void addOptional(CLI::App& app, const std::string& name, std::optional<Value>& target, const std::string& form,
                 const std::string& help) {
    app.add_option_function<Value>(
           name, [&target](const Value& value) { target = value; }, help)
        ->type_name(form);
}

inline CLI::App& addCommand(CLI::App& parent, const std::string& name, const std::string& help) {
    CLI::App& command = *parent.add_subcommand(name, help);
    command.add_flag("--json")->description("Print one JSON object on standard output");
    return command;
}

/// A word that must be given.
inline void addWord(CLI::App& app, const std::string& name, std::string& target, const std::string& help) {
    app.add_option(name, target, help)->required()->type_name("");
}

template <typename Group>
CLI::App& addAction(CLI::App& parent, Group& group, typename Group::Action action, const char* name, const char* help) {
    CLI::App& app = addCommand(parent, name, help);
    app.callback([&group, action] { group.action = action; });
    return app;
}

const CLI::App& addLesson(CLI::App& parent, LessonCommand& lesson);
const CLI::App& addGrade(CLI::App& parent, GradeCommand& grade);
const CLI::App& addDevice(CLI::App& parent, DeviceCommand& device);
const CLI::App& addDoctor(CLI::App& parent, DoctorCommand& doctor);
const CLI::App& addWorker(CLI::App& parent, WorkerCommand& worker);

} // namespace kp::cli
