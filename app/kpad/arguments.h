#pragma once

#include "core/setup/launch_setup.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// The command line as typed. Only its shape has been checked; the commands give the words their meaning.
namespace kp::cli {

using Words = std::vector<std::string>;

struct BuildArguments {
    std::string file;
    Words defines;
    Words includeFolders;
    Words targets;
    Words options;
    Words kernels;
    std::optional<std::string> standard;
    std::optional<unsigned> maxRegisters;
    std::optional<std::string> compiler;
    bool isDebug = false;
    bool usesFastMath = false;
    bool skipsCache = false;
    bool trustsOptions = false;
};

struct CompileCommand {
    BuildArguments build;
    std::string output;
    bool showsLog = false;
};

struct LaunchArguments {
    std::map<SetupField, std::optional<std::string>> texts;
    std::map<SetupField, Words> lists;
    std::optional<std::string> seed;
    std::optional<double> timeoutSeconds;
    std::optional<std::string> timer;
    std::optional<std::string> l2;
    std::optional<unsigned> jitLevel;
    bool failsOnNotFinite = false;

    std::optional<std::string> text(SetupField field) const {
        return texts.contains(field) ? texts.at(field) : std::nullopt;
    }
    Words list(SetupField field) const { return lists.contains(field) ? lists.at(field) : Words(); }
};

struct SimulatorArguments {
    bool checks = false;
    bool profiles = false;
    std::optional<std::string> threads;
    std::optional<std::string> sampleBlocks;
};

/// What `run` and `tune` share.
struct LaunchCommand {
    BuildArguments build;
    LaunchArguments launch;
    SimulatorArguments simulator;
    std::string device = "auto";
    Words saves;
    bool savesAnyway = false;
    std::optional<std::string> gpu; ///< To predict for.
};

struct RunCommand : LaunchCommand {
    bool skipsTiming = false;
    bool showsRoofline = false;
    bool measuresCeilings = false;
    bool readsCounters = false;
    std::string nsightReport;
    bool skipsHistory = false;
    bool pins = false;
    std::string page;
    bool pageHoldsAll = false;
};

struct TraceCommand : LaunchCommand {
    std::optional<std::string> element;
    std::optional<std::string> thread;
    std::optional<std::string> block;
    std::optional<std::string> launchNumber;
};

struct CompareCommand : LaunchCommand {};

struct ExportCommand : LaunchCommand {
    std::string form;
    std::string output;
};

struct PredictCommand : LaunchCommand {
    Words gpus;
    bool showsRoofline = false;
};

struct ExecCommand {
    Words files;
    BuildArguments build; ///< Without a file.
    std::string device = "auto";
    std::string gpuModel;
    SimulatorArguments simulator;
    std::optional<double> timeoutSeconds;
    bool isConfined = false;
    bool listsSteps = false;
    std::optional<std::string> recordedLaunch;
    std::string projectFolder;
    Words arguments; ///< The program's.
};

struct TuneCommand : LaunchCommand {
    Words sweeps;
    Words restrictions;
    Words sizes;
    std::optional<std::string> budget;
    std::optional<std::string> jobs;
    bool resumes = false;
    Words exports;
    std::string bestProject;
};

struct HistoryCommand {
    enum class Action { List, Show, Compare, Restore, Pin, Unpin, Clear };

    Action action = Action::List;
    std::string file;
    Words runs;
    std::string folder;
    bool clearsAll = false;
};

struct CacheCommand {
    enum class Action { List, Show, Stats, Verify, Purge, Pin, Unpin, Budget, Export };

    Action action = Action::List;
    Words roots;
    bool coversAllTools = false;
    std::optional<std::string> tool;

    std::string name;
    std::optional<std::string> target;
    std::optional<std::string> olderThan;
    std::optional<std::string> state;
    bool wantsDuplicates = false;
    Words ids;

    std::optional<std::string> downTo;
    bool purgesAll = false;
    bool isDryRun = false;
    bool isConfirmed = false;

    bool resetsUsage = false;
    std::optional<std::string> budgetBytes;
    std::optional<std::string> budgetEntries;
    std::string output;
};

struct PrecompileCommand {
    Words paths;
    Words targets;
    Words defines;
    std::optional<std::string> jobs;
    bool coversAllGpus = false;
};

struct InspectCommand {
    enum class Code { None, Source, Ptx, Sass };

    Words names; ///< One file or id, or two to compare.
    Words roots;
    std::string kernel;
    std::string target;
    std::string output;
    Code code = Code::None;
};

struct OccupancyCommand {
    BuildArguments build;
    LaunchArguments launch; ///< Only what decides a block.
    bool showsCurves = false;
};

struct LessonCommand {
    enum class Action { List, Show, Check, Verify, Export };

    Action action = Action::List;
    std::string lesson;
    std::string file;
    std::string folder;
    std::string device = "auto";
    std::optional<std::string> gpu;
};

struct GradeCommand {
    std::string lesson;
    std::string folder;
    std::string table;
    double seconds = 60;
    std::optional<std::string> jobs;
    bool mayBeUnconfined = false;
};

struct DeviceCommand {
    enum class Action { List, Add, Remove, Test, Install, Pack, Measure };

    Action action = Action::List;
    std::string name;
    std::string sshHost;
    std::string program;
    std::string commandLine;
    std::optional<unsigned> waitSeconds;
    std::string archive;
    std::string profile;
    std::string device = "gpu";
};

struct DoctorCommand {
    bool installs = false;
    bool installsCutlass = false;
};

struct WorkerCommand {
    bool compiles = false;
    bool isOnce = false;
    bool runsProgram = false;
    std::string toolkit;
    bool isConfined = false;
    Words readable;
    std::string nvccFolder;
};

struct ServeCommand {};

/// --help or --version.
struct ShowText {
    std::string text;
};

using Command = std::variant<ShowText, CompileCommand, RunCommand, TraceCommand, PredictCommand, CompareCommand,
                             ExportCommand, ServeCommand, ExecCommand, TuneCommand, HistoryCommand, CacheCommand,
                             PrecompileCommand, InspectCommand, OccupancyCommand, LessonCommand, GradeCommand,
                             DeviceCommand, DoctorCommand, WorkerCommand>;

/// How many of the words are kpad's. Those after the `--` of `exec` are the program's.
int countOwnWords(int argc, const char* const* argv);

/// Throws Error for bad usage.
Command parseArguments(int argc, const char* const* argv);

} // namespace kp::cli
