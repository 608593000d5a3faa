#include "app/kpad/arguments.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <CLI/CLI.hpp>
#include <deque>

namespace kp::cli {
namespace {

/// One value for each use, so that the option does not swallow a file name that follows it.
void addRepeatable(CLI::App& app, const std::string& name, Words& target, const std::string& form,
                   const std::string& help) {
    app.add_option_function<Words>(
           name, [&target](const Words& values) { target = values; }, help)
        ->type_name(form)
        ->allow_extra_args(false);
}

template <typename Value>
CLI::Option* addOptional(CLI::App& app, const std::string& name, std::optional<Value>& target, const std::string& form,
                         const std::string& help) {
    return app
        .add_option_function<Value>(
            name, [&target](const Value& value) { target = value; }, help)
        ->type_name(form);
}

CLI::App& addCommand(CLI::App& parent, const std::string& name, const std::string& help) {
    CLI::App& command = *parent.add_subcommand(name, help);
    command.add_flag("--json")->description("Print one JSON object on standard output");
    return command;
}

/// A word that must be given.
void addWord(CLI::App& app, const std::string& name, std::string& target, const std::string& help) {
    app.add_option(name, target, help)->required()->type_name("");
}

template <typename Group>
CLI::App& addAction(CLI::App& parent, Group& group, typename Group::Action action, const char* name, const char* help) {
    CLI::App& app = addCommand(parent, name, help);
    app.callback([&group, action] { group.action = action; });
    return app;
}

/// Those that a whole program takes too.
void addCompilerOptions(CLI::App& app, BuildArguments& build) {
    app.option_defaults()->group("Build");
    addRepeatable(app, "-D,--define", build.defines, "NAME[=VALUE]", "Define a macro");
    addRepeatable(app, "-I,--include", build.includeFolders, "DIR", "Look for headers in this folder");
    addRepeatable(app, "--arch", build.targets, "TARGET", "sm_90, or compute_90 for PTX; the GPU's by default");
    addRepeatable(app, "--option", build.options, "OPT", "Pass an option to the compiler");
    addOptional(app, "--std", build.standard, "c++NN", "c++11, c++14, c++17 (the default) or c++20");
    addOptional(app, "--max-registers", build.maxRegisters, "N", "Cap the registers of a thread");
    app.add_flag("-G,--debug", build.isDebug, "Build without optimisation, with debug information");
    app.add_flag("--fast-math", build.usesFastMath, "Trade accuracy for speed in float operations");
    app.add_flag("--no-cache", build.skipsCache, "Neither read nor write the cache");
}

void addSimulatorOptions(CLI::App& app, SimulatorArguments& simulator) {
    app.option_defaults()->group("Simulator");
    app.add_flag("--check", simulator.checks, "Look for races, undefined values, and wrong barriers and warp masks");
    app.add_flag("--profile", simulator.profiles, "Count instructions, sectors and wavefronts for each line");
    addOptional(app, "--threads", simulator.threads, "N", "Host threads; one for each core by default");
}

void addBuildOptions(CLI::App& app, BuildArguments& build) {
    app.add_option("FILE", build.file,
                   "A .cu source or a .kpad project; except to compile, also a CUBIN, PTX or fatbin")
        ->required()
        ->type_name("");
    addCompilerOptions(app, build);
    addRepeatable(app, "--kernel", build.kernels, "NAME", "A kernel, or a template's instance: 'scale<float,4>'");

    app.add_flag("--trust-options", build.trustsOptions, "Allow a project's options that are not known to be harmless");
    addOptional(app, "--compiler", build.compiler, "NAME", "nvrtc (the default) or nvcc");
}

/// The block, and what its expressions can refer to.
void addSetting(CLI::App& app, LaunchArguments& launch, const LaunchSetting& setting) {
    const std::string name(setting.option.name);
    const std::string value(setting.option.value);
    const std::string help(setting.option.help);
    if (setting.text != nullptr)
        addOptional(app, name, launch.texts[setting.field], value, help);
    else
        addRepeatable(app, name, launch.lists[setting.field], value, help);
}

void addSettings(CLI::App& app, LaunchArguments& launch, OptionGroup group) {
    for (const LaunchSetting& setting : launchSettings()) {
        if (setting.option.group == group)
            addSetting(app, launch, setting);
    }
}

constexpr const char* gpuHelp = "h100 (the default), a100, t4, rtx3060 and others, or a measured FILE.json";

/// What it takes to plan a launch.
void addLaunchOptions(CLI::App& app, LaunchArguments& launch) {
    app.option_defaults()->group("Launch (what is not given is guessed)");
    addSettings(app, launch, OptionGroup::Launch);
    addOptional(app, "--seed", launch.seed, "N", "Seed of the random buffers");
}

void addTimeout(CLI::App& app, LaunchArguments& launch) {
    addOptional(app, "--timeout", launch.timeoutSeconds, "SECONDS", "Stop a launch after this long; 10 by default");
}

/// Those that a prediction takes too.
void addTimingOptions(CLI::App& app, LaunchArguments& launch) {
    app.option_defaults()->group("Timing");
    addOptional(app, "--l2", launch.l2, "STATE", "warm (the default) or cold");
    addSettings(app, launch, OptionGroup::Timing);
}

/// What `run` and `tune` share.
void addRunningOptions(CLI::App& app, LaunchCommand& run) {
    LaunchArguments& launch = run.launch;
    addLaunchOptions(app, launch);
    app.add_option("--device", run.device,
                   "auto, cpu (the simulator), gpu, gpu:N, part of a GPU's name or a remote device; tune takes a list")
        ->type_name("DEVICE");
    addRepeatable(app, "--save", run.saves, "NAME=FILE", "Save a buffer as .npy, .csv, .png or .bin");
    app.add_flag("--save-anyway", run.savesAnyway, "Let --save replace a file even after a finding or a wrong result");
    addTimeout(app, launch);
    addOptional(app, "--jit-level", launch.jitLevel, "0-4", "The driver's optimisation level for a PTX build");

    app.option_defaults()->group("Is it right?");
    addSettings(app, launch, OptionGroup::Checking);
    app.add_flag("--fail-on-nan", launch.failsOnNotFinite, "Fail a run that produces NaN or infinity");

    addSimulatorOptions(app, run.simulator);
    addOptional(app, "--sample-blocks", run.simulator.sampleBlocks, "N",
                "Run only this many blocks, spread over the grid");
    addOptional(app, "--gpu", run.gpu, "MODEL", fmt::format("Predict the time for {}", gpuHelp));
    addSettings(app, launch, OptionGroup::Prediction);

    addTimingOptions(app, launch);
    addOptional(app, "--timer", launch.timer, "METHOD", "cupti (the default) or events");
}

const CLI::App& addExec(CLI::App& parent, ExecCommand& exec) {
    CLI::App& app = addCommand(parent, "exec", "Build a whole program and run its main(); its arguments follow --");
    app.add_option("FILE", exec.files, "The program's sources")->required()->type_name("");
    app.add_option("--device", exec.device, "auto, cpu (the simulator), gpu, gpu:N or a remote device")
        ->type_name("DEVICE");
    addOptional(app, "--timeout", exec.timeoutSeconds, "SECONDS", "Stop the program after this long");
    app.add_flag("--confine", exec.isConfined, "Allow it no network, and no writing but to a scratch folder");
    app.add_flag("--list", exec.listsSteps, "List every launch and copy afterwards");
    CLI::Option* folder =
        app.add_option("-o,--output", exec.projectFolder, "The folder for --record")->type_name("DIR");
    folder->needs(
        addOptional(app, "--record", exec.recordedLaunch, "N", "Save launch N, from 1, as a project with its memory")
            ->needs(folder));
    addCompilerOptions(app, exec.build);
    addSimulatorOptions(app, exec.simulator);
    app.add_option("--gpu", exec.gpuModel, fmt::format("The GPU that it stands for: {}", gpuHelp))->type_name("MODEL");
    return app;
}

const CLI::App& addRun(CLI::App& parent, RunCommand& run) {
    CLI::App& app =
        addCommand(parent, "run", "Compile a kernel, launch it on test buffers, and time, check or profile it");
    addBuildOptions(app, run.build);
    addRunningOptions(app, run);
    CLI::Option* once = app.add_flag("--no-timing", run.skipsTiming, "Launch once only");
    addSettings(app, run.launch, OptionGroup::RunOnly);
    app.add_flag("--roofline", run.showsRoofline, "Set the time against the GPU's ceilings")->excludes(once);
    app.add_flag("--measure-ceilings", run.measuresCeilings, "The same, with the ceilings measured anew")
        ->excludes(once);
    app.add_flag("--counters", run.readsCounters, "Read the GPU's hardware counters, and say what bounds the kernel")
        ->excludes(once);
    app.add_option("--nsight", run.nsightReport, "Write Nsight Compute's report of the same launch")
        ->type_name("FILE.ncu-rep");
    app.option_defaults()->group("History");
    CLI::Option* forgets = app.add_flag("--no-history", run.skipsHistory, "Leave this run out of the history");
    app.add_flag("--pin", run.pins, "Pin it, for --reference pinned and --baseline pinned")->excludes(forgets);
    app.add_option("--html", run.page, "Write the run as one self-contained page")->type_name("FILE");
    app.add_flag("--html-all", run.pageHoldsAll, "Let the page hold files from outside the project")->needs("--html");
    return app;
}

const CLI::App& addTrace(CLI::App& parent, TraceCommand& trace) {
    CLI::App& app = addCommand(parent, "trace", "Print the lines that one thread runs, and the values that they set");
    CLI::Option* element = addOptional(app, "--element", trace.element, "NAME[INDEX]",
                                       "The thread that wrote this element last: 'out[57]'");
    addOptional(app, "--thread", trace.thread, "X[,Y[,Z]]", "Or this thread; the first by default")->excludes(element);
    addOptional(app, "--in-block", trace.block, "X[,Y[,Z]]", "Its block; the first by default")->excludes(element);
    addOptional(app, "--launch", trace.launchNumber, "N", "Its launch, from 1, where there are several")
        ->excludes(element);
    addBuildOptions(app, trace.build);
    addLaunchOptions(app, trace.launch);
    addTimeout(app, trace.launch);
    return app;
}

const CLI::App& addPredict(CLI::App& parent, PredictCommand& predict) {
    CLI::App& app = addCommand(parent, "predict", "Predict a kernel's time on a GPU, and explain it, with no GPU");
    addRepeatable(app, "--gpu", predict.gpus, "MODEL", gpuHelp);
    addBuildOptions(app, predict.build);
    addLaunchOptions(app, predict.launch);
    addTimingOptions(app, predict.launch);
    addSettings(app, predict.launch, OptionGroup::RunOnly);
    addSettings(app, predict.launch, OptionGroup::Prediction);
    app.add_flag("--roofline", predict.showsRoofline, "Set the time against the GPU's ceilings");
    return app;
}

const CLI::App& addCompare(CLI::App& parent, CompareCommand& compare) {
    CLI::App& app =
        addCommand(parent, "compare", "Verify and time all of a file's kernels on the problem of the first");
    addBuildOptions(app, compare.build);
    addRunningOptions(app, compare);
    return app;
}

const CLI::App& addExport(CLI::App& parent, ExportCommand& command) {
    CLI::App& app = addCommand(parent, "export", "Write a launch as a program that needs no Kernelpad");
    app.add_option("--as", command.form, "cuda, cupy or torch")->type_name("FORM")->required();
    app.add_option("-o,--output", command.output, "The .cu or .py file; its data goes to a folder beside it")
        ->type_name("PATH")
        ->required();
    addBuildOptions(app, command.build);
    addLaunchOptions(app, command.launch);
    return app;
}

const CLI::App& addServe(CLI::App& parent, ServeCommand& /*serve*/) {
    return *addCommand(parent, "serve", "Take commands from the Python package").group("");
}

const CLI::App& addTune(CLI::App& parent, TuneCommand& tune) {
    CLI::App& app = addCommand(parent, "tune", "Verify and time many variants of a kernel, and name the fastest");
    addRepeatable(app, "--sweep", tune.sweeps, "NAME=V1,V2",
                  "A macro, template parameter, variable or argument, or block; also 32..256:32 or 16..1024:*2");
    addRepeatable(app, "--where", tune.restrictions, "EXPR", "Only the combinations for which this holds");
    addRepeatable(app, "--size", tune.sizes, "NAME", "This sweep changes the problem, and so the right results");
    addOptional(app, "--budget", tune.budget, "N", "Try only this many candidates for each size");
    addOptional(app, "-j,--jobs", tune.jobs, "N", "Builds at a time; one for each core by default");
    app.add_flag("--resume", tune.resumes, "Keep what an earlier sweep found of the same candidates");
    addRepeatable(app, "-o,--output", tune.exports, "FILE", "Write the results as .csv or .json");
    app.add_option("--save-best", tune.bestProject, "Write a project with the winner's values")->type_name("FILE.kpad");
    addBuildOptions(app, tune.build);
    addRunningOptions(app, tune);
    return app;
}

const CLI::App& addHistory(CLI::App& parent, HistoryCommand& history) {
    using enum HistoryCommand::Action;
    CLI::App& group = addCommand(parent, "history", "List, compare, pin and restore earlier runs");
    group.require_subcommand(0, 1);
    const auto addOnRuns = [&](HistoryCommand::Action action, const char* name, int runs,
                               const char* help) -> CLI::App& {
        CLI::App& app = addAction(group, history, action, name, help);
        if (runs == 0)
            app.add_option("FILE", history.file, "Only the runs of this source or project")->type_name("");
        else
            app.add_option("RUN", history.runs, "A run's number")
                ->required()
                ->expected(runs)
                ->allow_extra_args(false)
                ->type_name("");
        return app;
    };
    addOnRuns(List, "list", 0, "List the runs, the latest first");
    addOnRuns(Show, "show", 1, "Show a run with its source and settings");
    addOnRuns(Compare, "compare", 2, "Say what differs between two runs");
    addOnRuns(Restore, "restore", 1, "Write a run's source, headers and project into a new folder")
        .add_option("-o,--output", history.folder, "The folder")
        ->required()
        ->type_name("DIR");
    addOnRuns(Pin, "pin", 1, "Keep a run for good, and make it what 'pinned' means");
    addOnRuns(Unpin, "unpin", 1, "Let a pinned run go again");
    addOnRuns(Clear, "clear", 0, "Remove the runs that are not pinned")
        .add_flag("--all", history.clearsAll, "Of every source");
    return group;
}

void addCacheFilters(CLI::App& app, CacheCommand& cache) {
    app.add_option("--name", cache.name, "Only where a kernel's or the source's name has this")
        ->type_name("TEXT")
        ->check([](const std::string& text) { return text.empty() ? "It is empty." : ""; });
    addOptional(app, "--arch", cache.target, "TARGET", "Only for this target");
    addOptional(app, "--older-than", cache.olderThan, "AGE", "Only if unused for this long: 12h, 30d");
    addOptional(app, "--state", cache.state, "STATE", "Only ok, stale or damaged");
    app.add_flag("--duplicates", cache.wantsDuplicates, "Only code that is there twice; purge keeps the latest used");
}

void addCacheActions(CLI::App& parent, CacheCommand& cache) {
    using enum CacheCommand::Action;
    const auto addAction = [&](CacheCommand::Action action, const char* name, const char* help) -> CLI::App& {
        CLI::App& app = addCommand(parent, name, help);
        app.callback([&cache, action] { cache.action = action; });
        addRepeatable(app, "--root", cache.roots, "DIR", "Act on this folder instead of Kernelpad's own cache");
        if (action == Budget)
            return app;
        CLI::Option* ids = app.add_option("ID", cache.ids, "An entry's id, the start of it, or a path")->type_name("");
        if (action == Pin || action == Unpin) {
            ids->required();
            return app;
        }
        app.add_flag("--all-tools", cache.coversAllTools, "Act on every tool's cache that is found");
        addOptional(app, "--tool", cache.tool, "NAME", "With --all-tools, only this tool's; with --root, whose it is");
        if (action == Show || action == Export)
            ids->required()->expected(1)->allow_extra_args(false);
        else
            addCacheFilters(app, cache);
        return app;
    };
    addAction(List, "list", "List the entries, the latest used first");
    addAction(Show, "show", "Show all that is known of one entry");
    addAction(Stats, "stats", "Add up entries and bytes, and show the hit rate and the budget")
        .add_flag("--reset", cache.resetsUsage, "Afterwards, count hits and misses from zero");
    addAction(Verify, "verify", "Check every entry; exit with 1 if one is damaged");
    CLI::App& purge = addAction(Purge, "purge", "Remove entries");
    addOptional(purge, "--down-to", cache.downTo, "SIZE", "The least recently used, until this much is left: 2GB");
    purge.add_flag("--all", cache.purgesAll, "Every entry; needed where there is no filter");
    purge.add_flag("--dry-run", cache.isDryRun, "Only say what would be removed");
    purge.add_flag("-y,--yes", cache.isConfirmed, "Do not ask");
    addAction(Pin, "pin", "Keep entries from eviction and purging");
    addAction(Unpin, "unpin", "Let pinned entries go again");
    CLI::App& budget = addAction(Budget, "budget", "Show the budget, or set it and evict down to it");
    addOptional(budget, "--bytes", cache.budgetBytes, "SIZE", "Such as 2GB; 0 for no limit");
    addOptional(budget, "--entries", cache.budgetEntries, "N", "0 for no limit");
    addAction(Export, "export", "Write an entry's CUBIN or PTX")
        .add_option("-o,--output", cache.output, "A .cubin or .ptx file")
        ->required()
        ->type_name("FILE");
}

CLI::App& addPrecompile(CLI::App& parent, PrecompileCommand& precompile) {
    CLI::App& app = addCommand(parent, "precompile", "Fill the cache from sources, projects and folders of them");
    app.add_option("PATH", precompile.paths, "A .cu source, a .kpad project or a folder")->required()->type_name("");
    addRepeatable(app, "--arch", precompile.targets, "TARGET", "In place of each project's own targets");
    app.add_flag("--all-gpus", precompile.coversAllGpus, "For every kind of GPU in this machine");
    addRepeatable(app, "-D,--define", precompile.defines, "NAME[=VALUE]", "Define a macro");
    addOptional(app, "-j,--jobs", precompile.jobs, "N", "Builds at a time; one for each core by default");
    return app;
}

CLI::App& addInspect(CLI::App& parent, InspectCommand& inspect) {
    using enum InspectCommand::Code;
    CLI::App& app = addCommand(parent, "inspect", "Look inside a binary or a cache entry, or compare two");
    app.add_option("FILE", inspect.names, "A CUBIN, PTX or fatbin, or the start of an id in any cache; two to compare")
        ->required()
        ->expected(1, 2)
        ->type_name("");
    const auto addCode = [&](const char* name, InspectCommand::Code code, const char* help) {
        return app.add_flag_callback(
            name, [&inspect, code] { inspect.code = code; }, help);
    };
    CLI::Option* source = addCode("--source", Source, "Print or compare the source, where it was kept");
    CLI::Option* ptx = addCode("--ptx", Ptx, "Print or compare the PTX")->excludes(source);
    addCode("--sass", Sass, "Print or compare the machine code")->excludes(source, ptx);
    app.add_option("--kernel", inspect.kernel, "Only this kernel")->type_name("NAME");
    app.add_option("--arch", inspect.target, "Only the image for this target")->type_name("TARGET");
    app.add_option("--export", inspect.output, "Write the image as .cubin or .ptx")->type_name("OUT");
    addRepeatable(app, "--root", inspect.roots, "DIR", "Look for the id in this cache instead of in all");
    return app;
}

const CLI::App& addOccupancy(CLI::App& parent, OccupancyCommand& occupancy) {
    CLI::App& app = addCommand(parent, "occupancy", "Say how many blocks an SM holds and what limits that, by target");
    app.add_flag("--curves", occupancy.showsCurves, "Also vary the block size, the registers and the shared memory");
    addBuildOptions(app, occupancy.build);
    app.option_defaults()->group("Launch (what is not given is guessed)");
    for (const SetupField field :
         {SetupField::Block, SetupField::SharedBytes, SetupField::Variable, SetupField::Argument})
        addSetting(app, occupancy.launch, settingOf(field));
    return app;
}

std::string commandPath(const CLI::App& app) {
    const auto chosen = app.get_subcommands();
    return chosen.empty() ? app.get_name() : app.get_name() + ' ' + commandPath(*chosen.front());
}

const CLI::App& addCompile(CLI::App& parent, CompileCommand& compile) {
    CLI::App& app = addCommand(parent, "compile", "Compile a source through the cache");
    app.add_option("-o,--output", compile.output, "Write the build as .cubin or .ptx")->type_name("OUT");
    app.add_flag("--log", compile.showsLog, "Print the compiler's whole log");
    addBuildOptions(app, compile.build);
    return app;
}

const CLI::App& addLesson(CLI::App& parent, LessonCommand& lesson) {
    using enum LessonCommand::Action;
    CLI::App& group = addCommand(parent, "lesson", "Take the course, or verify a lesson of your own");
    group.require_subcommand(0, 1);
    const auto addOnLesson = [&](LessonCommand::Action action, const char* name, const char* help) -> CLI::App& {
        CLI::App& app = addAction(group, lesson, action, name, help);
        addWord(app, "LESSON", lesson.lesson, "A lesson's number, name or .kpad file");
        return app;
    };
    addAction(group, lesson, List, "list", "List the lessons, and which are done");
    addOnLesson(Show, "show", "Print a lesson, and say which file to edit");
    CLI::App& check = addOnLesson(Check, "check", "Check your source against the goals");
    check.add_option("FILE", lesson.file, "Another source than your copy of the lesson's")->type_name("");
    check.add_option("--device", lesson.device, "Where to measure the gain")->type_name("DEVICE");
    addOptional(check, "--gpu", lesson.gpu, "MODEL", fmt::format("Or predict it for {}", gpuHelp));
    addOnLesson(Verify, "verify", "Confirm that the starter fails and the solution passes");
    addWord(addAction(group, lesson, Export, "export", "Write the course's files, to adapt them"), "DIR", lesson.folder,
            "The folder");
    return group;
}

const CLI::App& addGrade(CLI::App& parent, GradeCommand& grade) {
    CLI::App& app = addCommand(parent, "grade", "Mark a folder of submissions against a lesson");
    addWord(app, "LESSON", grade.lesson, "A lesson's number, name or .kpad file");
    addWord(app, "DIR", grade.folder, "It holds a .cu file or a folder for each student");
    app.add_option("-o,--output", grade.table, "Write the table as CSV")->type_name("FILE");
    app.add_option("--timeout", grade.seconds, "The most time for one submission; 60 without this")
        ->type_name("SECONDS");
    addOptional(app, "-j,--jobs", grade.jobs, "N", "Submissions at a time; one on each core without this");
    app.add_flag("--allow-unconfined", grade.mayBeUnconfined, "Grade even on a machine that has no sandbox");
    return app;
}

const CLI::App& addDevice(CLI::App& parent, DeviceCommand& device) {
    using enum DeviceCommand::Action;
    CLI::App& group = addCommand(parent, "device", "List devices, and add GPUs of other machines");
    group.require_subcommand(0, 1);
    const auto addOnDevice = [&](DeviceCommand::Action action, const char* name, const char* help) -> CLI::App& {
        CLI::App& app = addAction(group, device, action, name, help);
        addWord(app, "NAME", device.name, "The remote device's name");
        return app;
    };
    addAction(group, device, List, "list", "List what --device can name");
    CLI::App& add = addOnDevice(Add, "add", "Add a remote device, or replace one");
    add.add_option("--ssh", device.sshHost, "Its SSH host; without this, NAME")->type_name("HOST");
    add.add_option("--kpad", device.program, "Where kpad is on that host, if not on its PATH")->type_name("PATH");
    add.add_option("--command", device.commandLine, "In place of SSH: 'srun --gpus=1 kpad worker'")
        ->type_name("COMMAND");
    addOptional(add, "--wait", device.waitSeconds, "SECONDS", "The longest wait in a queue; 3600 without this");
    addOnDevice(Remove, "remove", "Forget a remote device");
    addOnDevice(Test, "test", "Connect, and list its GPUs");
    addOnDevice(Install, "install", "Copy this kpad to its SSH host");
    addWord(addAction(group, device, Pack, "pack", "Write this kpad as a portable archive for servers"), "FILE",
            device.archive, "A name that ends in .tar.gz");

    CLI::App& measure =
        addAction(group, device, Measure, "measure", "Measure a GPU into a profile, for predictions elsewhere");
    addWord(measure, "FILE", device.profile, "A name that ends in .json");
    measure.add_option("--device", device.device, "gpu (the default), gpu:N or a remote device")->type_name("DEVICE");
    return group;
}

const CLI::App& addDoctor(CLI::App& parent, DoctorCommand& doctor) {
    CLI::App& app = addCommand(parent, "doctor", "Say what this machine has and lacks");
    app.add_flag("--install", doctor.installs, "Fetch NVIDIA's compiler into your home folder, if none here suits");
    app.add_flag("--install-cutlass", doctor.installsCutlass,
                 "Fetch the headers of CUTLASS and CuTe, if none are here");
    return app;
}

const CLI::App& addWorker(CLI::App& parent, WorkerCommand& worker) {
    CLI::App& app = *parent.add_subcommand("worker", "Serve another Kernelpad on standard input and output");
    app.add_flag("--compile", worker.compiles, "Compile, rather than run kernels");
    app.add_flag("--once", worker.isOnce, "Do not start afresh after a fault, as a remote worker does");
    app.add_flag("--program", worker.runsProgram)->group(""); // Hidden: it is of use only to runProgramInWorker().
    // These three are for withConfinedWorkers().
    app.add_flag("--confined", worker.isConfined)->group("");
    app.add_option("--read", worker.readable)->group("");
    app.add_option("--nvcc-folder", worker.nvccFolder)->group("");
    app.add_option("--toolkit", worker.toolkit, "Use the CUDA Toolkit in this folder")->type_name("DIR");
    return app;
}

/// Gives the text that --help or --version asks for.
std::optional<Command> parseWith(CLI::App& app, int argc, const char* const* argv) {
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        std::ostringstream text;
        app.exit(request, text);
        return ShowText{text.str()};
    } catch (const CLI::ParseError& error) {
        throw badInput("{}. See '{} --help'.", error.what(), commandPath(app));
    }
    return std::nullopt;
}

} // namespace

int countOwnWords(int argc, const char* const* argv) {
    const std::vector<std::string_view> words(argv, argv + argc);
    const auto command =
        std::find_if(words.begin() + 1, words.end(), [](std::string_view word) { return !word.starts_with('-'); });
    const bool isExec = command != words.end() && *command == "exec";
    return isExec ? static_cast<int>(std::find(command, words.end(), "--") - words.begin()) : argc;
}

Command parseArguments(int argc, const char* const* argv) {
    CLI::App app("Compile, run, time, check and profile CUDA kernels, and look after their cache.", "kpad");
    app.set_version_flag("--version", "kpad " KERNELPAD_VERSION);
    app.add_flag("--json")->description("Print one JSON object on standard output");
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 done, 1 the kernel is at fault, 2 bad usage or input, 3 something is missing.");

    // The options write into these, and a deque never moves them.
    std::deque<std::pair<const CLI::App*, Command>> commands;
    const auto add = [&]<typename Parser, typename Kind>(CLI::App& parent,
                                                         Parser& (*addParser)(CLI::App&, Kind&)) -> Kind& {
        auto& [parser, command] = commands.emplace_back(nullptr, Kind());
        parser = &addParser(parent, std::get<Kind>(command));
        return std::get<Kind>(command);
    };
    add(app, addRun);
    // Describing all the other commands would take longer than a small run.
    if (argc > 1 && argv[1] == std::string_view("run")) {
        const std::optional<Command> text = parseWith(app, argc, argv);
        return text.value_or(commands.front().second);
    }
    add(app, addCompile);
    add(app, addTrace);
    add(app, addPredict);
    add(app, addCompare);
    add(app, addExport);
    add(app, addServe);
    ExecCommand& exec = add(app, addExec);
    add(app, addTune);
    add(app, addHistory);
    add(app, addOccupancy);
    CacheCommand cache;
    CLI::App& cacheApp = addCommand(app, "cache", "List, check, fill and purge this and other tools' caches");
    cacheApp.require_subcommand(0, 1);
    addCacheActions(cacheApp, cache);
    add(cacheApp, addPrecompile);
    add(app, addInspect);
    add(app, addLesson);
    add(app, addGrade);
    add(app, addDevice);
    add(app, addDoctor);
    add(app, addWorker);

    const int ownWords = countOwnWords(argc, argv);
    exec.arguments.assign(argv + std::min(ownWords + 1, argc), argv + argc);
    if (std::optional<Command> text = parseWith(app, ownWords, argv))
        return *text;
    for (const auto& [parser, command] : commands) {
        if (parser->parsed())
            return command;
    }
    if (!cacheApp.parsed())
        throw badInput("Name a command: compile, run, trace, predict, compare, export, exec, tune, history, occupancy, "
                       "inspect, cache, lesson, grade, device or doctor. See 'kpad --help'.");
    if (cacheApp.get_subcommands().empty())
        throw badInput("Name what to do: list, show, stats, verify, purge, pin, unpin, budget, export or precompile. "
                       "See 'kpad cache --help'.");
    return cache;
}

} // namespace kp::cli
