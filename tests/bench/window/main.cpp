// Measures the window: its start, its memory, the stalls of its thread, and Run beside a bare NVRTC call.
// `--cache FOLDER [--purge]` measures the Cache mode instead, on caches that tests/bench/cache.py has made.
// `--live`, `--scan`, `--typing` and `--assembly` each measure one part of editing.
// `--npy` measures loading data, and `--buffer` viewing it.

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/nvrtc_options.h"
#include "core/compile/nvrtc_program.h"
#include "tests/bench/window/measuring.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/examples.h"

#include <QApplication>
#include <QProcess>

#include <cstdio>

namespace {

using namespace kp;
using namespace kp::bench;

void measureStart(std::string_view name, const QStringList& arguments) {
    std::vector<double> times;
    QByteArray memory;
    for (int round = 0; round < 7; ++round) {
        QProcess child;
        const Stopwatch watch;
        child.start(QApplication::applicationFilePath(), arguments);
        if (!child.waitForReadyRead())
            throw systemFailure("The window did not start.");
        times.push_back(watch.milliseconds());
        memory = child.readAll();
        child.waitForFinished();
    }
    report(name, describe(times) + ", " + memory.toStdString());
}

void measureStall(OpenWindow& window, std::string_view name, const std::string& source) {
    window->workspace().source().editor()->replaceContents(source);
    idle(100);
    const StallMeter meter;
    window->session().run();
    window.waitUntilIdle();
    idle(400);
    report(fmt::format("Longest stall, {}", name), fmt::format("{:.1f} ms", meter.longestMilliseconds()));
}

/// To the launch's result with its first values in the views; without a GPU, to the build.
void measureRun(OpenWindow& window, bool hasGpu) {
    const Toolkit toolkit = window->machine().environment().toolkit.required();
    const NvrtcApi api(toolkit);
    ui::Session& session = window->session();
    const std::string original(window->workspace().source().text());
    std::vector<double> own;
    std::vector<double> bare;
    Stopwatch watch;
    QObject scope;
    QObject::connect(&session, hasGpu ? &ui::Session::runChanged : &ui::Session::compileChanged, &scope,
                     [&] { own.push_back(watch.milliseconds()); });

    constexpr int warmUpRounds = 2;
    for (int round = 0; round < warmUpRounds + 15; ++round) {
        const std::string source = replaceAll(original, "a * x[i]", fmt::format("(a + {}) * x[i]", round + 1));
        window->workspace().source().editor()->replaceContents(source);
        idle(50);
        watch = {};
        hasGpu ? session.run() : session.compile();
        window.waitUntilIdle();
        if (!session.lastCompile() || session.lastCompile()->cacheUse != CacheUse::Miss ||
            own.size() != bare.size() + 1)
            throw systemFailure("The edited kernel was not compiled and run.");

        const CompileRequest request{window->workspace().project().sourcePath, source, session.build()->target};
        std::vector<std::string> options = nvrtcOptions(request, toolkit);
        NvrtcProgram program(api, request.sourcePath, source);
        watch = {};
        program.compile(options, {});
        bare.push_back(watch.milliseconds());
    }
    const auto ownWarm = std::span(own).subspan(warmUpRounds);
    const auto bareWarm = std::span(bare).subspan(warmUpRounds);
    report(hasGpu ? "Run to first result, edited saxpy on 2^20 floats" : "Compile to result, edited saxpy (no GPU)",
           describe(ownWarm));
    report("Bare nvrtcCompileProgram of the same texts", describe(bareWarm));
    report("Difference", fmt::format("{:.1f} ms", summarize(ownWarm).median - summarize(bareWarm).median));
}

std::string manyWarnings() {
    std::string source = "__global__ void noisy() {\n";
    for (int line = 0; line < 1000; ++line)
        source += fmt::format("    int unused{};\n", line);
    return source + "    undeclared();\n}\n";
}

void measureAll() {
    const test::IsolatedHome home;
    const test::Sandbox sandbox;
    const fs::path example = ui::copyExample(ui::examples().front(), ui::ExistingFiles::Replace);
    measureStart("Process start to first frame, Start page", {"--start"});
    measureStart("Process start to first frame, with a project", {"--start", QString::fromStdString(example)});

    const std::string saxpy = readFile(fs::path(example).replace_extension(".cu"), 1U << 20U);
    OpenWindow window(sandbox.write("saxpy.cu", saxpy));
    window.waitUntilIdle();
    const auto device = window->machine().device();
    report("Device", device ? device->name : "none, so nothing is launched");
    measureStall(window, "first run of saxpy", saxpy + "// Edited.\n");
    measureStall(window, "1,000 diagnostics", manyWarnings());
    measureStall(window, "a form of 500 fields",
                 "struct Tap { float gain; int delay; };\nstruct Taps { Tap each[250]; };\n__global__ void wide(Taps "
                 "taps) {}\n");
    if (device) {
        measureStall(window, "over 1 MiB of printf",
                     "__global__ void loud() {\n    for (int i = 0; i < 3000; ++i)\n"
                     "        printf(\"%90d %d\\n\", i, threadIdx.x);\n}\n");
        report("Text printed", formatBytes(window->session().lastRun().value().result.output.size()));
        window.choose("&Buffers");
        measureStall(window, "saxpy with its buffer in view", saxpy);
        measureStall(window, "the same, edited", saxpy + "// Edited again.\n");
        window.choose("&Timing");
    }
    measureStall(window, "saxpy again", saxpy);
    report("Peak resident memory after these", fmt::format("{:.0f} MB", residentMegabytes()));
    measureRun(window, device.has_value());
}

} // namespace

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    try {
        if (arguments.value(1) == "--start") {
            const OpenWindow window(arguments.size() > 2 ? std::optional<fs::path>(arguments[2].toStdString())
                                                         : std::nullopt);
            fmt::print("{:.0f} MB resident", residentMegabytes());
            std::fflush(stdout);
        } else if (arguments.value(1) == "--cache" && arguments.size() > 2) {
            measureCache(fs::canonical(arguments[2].toStdString()), arguments.value(3) == "--purge");
        } else if (arguments.value(1) == "--live") {
            measureLiveBuilds();
        } else if (arguments.value(1) == "--scan") {
            measureScan();
        } else if (arguments.value(1) == "--typing") {
            measureTyping();
        } else if (arguments.value(1) == "--assembly") {
            measureAssembly();
        } else if (arguments.value(1) == "--npy") {
            measureLoading();
        } else if (arguments.value(1) == "--buffer") {
            measureLargeBuffer();
        } else {
            measureAll();
        }
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
    return 0;
}
