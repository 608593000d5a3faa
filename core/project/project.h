#pragma once

#include "core/compile/build_options.h"
#include "core/device/launch_plan.h"
#include "core/device/timing.h"
#include "core/setup/launch_setup.h"

#include <map>

namespace kp {

/// What a tuning run tries, as the user wrote it.
struct TuningSetup {
    std::vector<NamedText> sweeps; ///< A name, and its values as a list.
    std::vector<std::string> restrictions;
    std::vector<std::string> sizes; ///< Swept names that change the problem itself, beyond those that resize its data.
    unsigned budget = 0;            ///< How many candidates to try for each size; 0 for all.

    bool operator==(const TuningSetup&) const = default;
};

/// What makes a project a lesson, whose source is the starter.
struct LessonSetup {
    fs::path text; ///< Markdown. Empty for a project that is no lesson.
    fs::path solution;
    std::vector<std::vector<NamedText>> cases; ///< Other values with which the output must be right too.
    std::vector<NamedText> timed;              ///< Values that make the problem large enough to time.
    std::vector<NamedText> goals;              ///< A label, and a condition on the simulator's counts.

    bool operator==(const LessonSetup&) const = default;
};

/// How the window runs a source that has a main().
struct ProgramSetup {
    bool isChosen = false; ///< Run runs the program, not `kernel`.
    std::string arguments; ///< As typed, with their quotes.
    std::vector<fs::path> otherSources;

    bool operator==(const ProgramSetup&) const = default;
};

/// A source file and all the settings for building and running it. Paths are absolute.
struct Project {
    fs::path sourcePath;
    /// What relative paths in free options and of data files start from: the project file's folder. It is not stored.
    fs::path folder;
    BuildOptions build;
    std::vector<Target> targets; ///< Without any, the device's.
    JitOptions jit;
    std::string kernel;                          ///< The one to run; may be empty where there is only one.
    std::map<std::string, LaunchSetup> launches; ///< By Kernel::name.
    TimingOptions timing;
    double timeoutSeconds = 10;
    bool failsOnNotFinite = false;
    TuningSetup tuning;
    LessonSetup lesson;
    ProgramSetup program;

    /// The defaults, for a bare .cu file.
    static Project forSource(const fs::path& source);

    bool operator==(const Project&) const = default;
};

/// The short way from a folder to an absolute path, or the path itself where a link would lead that astray.
fs::path pathFrom(const fs::path& folder, const fs::path& path);
/// Gives the project another folder, from which its launches still find their data files.
void relocate(Project& project, const fs::path& folder);

/// How it is spelt among the options that need consent.
std::string consentFor(const FileMember& pythonReference, const Project& project);

/// The free options that are not on the allow-list, and the references in Python. One from a project file needs the
/// user's consent.
std::vector<std::string> optionsNeedingConsent(const Project& project);

/// Throws Error unless it is a positive time of at most a day.
void validateTimeout(double seconds);

} // namespace kp
