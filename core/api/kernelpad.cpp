#include "core/api/kernelpad.h"

#include "core/base/parallel.h"
#include "core/base/private_folders.h"
#include "core/base/scratch_folder.h"
#include "core/compile/kernel_list.h"
#include "core/machine/device_choice.h"
#include "core/project/project_file.h"
#include "core/run/run.h"

namespace kernelpad {

namespace {

kp::Environment environmentFor(const Options& options) {
    kp::keepOwnFoldersPrivate();
    kp::Environment environment = kp::Environment::detect();
    environment.workerCommand.front() = options.kpad;
    return environment;
}

template <typename Action>
auto translatingErrors(const Action& action) {
    try {
        return action();
    } catch (const kp::Error& failure) {
        throw Error(failure.what());
    }
}

} // namespace

struct Program::State {
    explicit State(const Options& options) : runs(environmentFor(options)), builds(runs.environment()) {}

    kp::RunFlow runs;
    kp::BuildFlow builds;
    kp::DeviceInfo device;
    kp::BuildInput input;
    kp::BuildResult built;
    kp::Run run;                           ///< The last.
    std::optional<kp::ScratchFolder> data; ///< The last launch's own bytes, which timing may read again.
};

Program::Program(const std::filesystem::path& file, const Options& options)
    : m_state(std::make_unique<State>(options)) {
    State& state = *m_state;
    translatingErrors([&] {
        state.input.project = kp::openProject(file);
        for (const std::string& define : options.defines)
            state.input.project.build.setDefine(kp::Define::parse(define));
        state.device = kp::findDevices(state.runs, options.device).front();
        state.built = state.builds.build(state.input, kp::targetToRun(state.input.project, state.device));
        state.builds.endWorkers();
    });
    if (!state.built.build)
        throw Error(kp::firstErrorOf(state.built));
}

Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

bool Program::wasCached() const {
    return m_state->built.cacheUse == kp::CacheUse::Hit;
}

std::vector<std::string> Program::kernels() const {
    std::vector<std::string> names;
    std::ranges::transform(m_state->built.build->kernels, std::back_inserter(names), &kp::Kernel::name);
    return names;
}

std::string Program::launch(const Launch& launch) {
    State& state = *m_state;
    return translatingErrors([&] {
        state.run = {};
        kp::BuildInput input = state.input;
        const kp::Kernel& kernel =
            kp::findKernel(state.built.build->kernels, launch.kernel.empty() ? input.project.kernel : launch.kernel);
        kp::LaunchSetup& setup = input.project.launches[kernel.name];
        for (const auto& [given, field] : {std::pair{&launch.grid, &setup.grid},
                                           {&launch.block, &setup.block},
                                           {&launch.sharedBytes, &setup.sharedBytes}}) {
            if (!given->empty())
                *field = *given;
        }
        const std::filesystem::path folder = state.data.emplace().path();
        for (std::size_t index = 0; const Argument& argument : launch.arguments) {
            const std::filesystem::path file = folder / fmt::format("{}.bin", index++);
            if (argument.text.empty())
                kp::writeFileAtomically(
                    file, {reinterpret_cast<const std::uint8_t*>(argument.bytes.data()), argument.bytes.size()},
                    kp::FileRole::Disposable);
            kp::setText(setup.arguments, argument.name, argument.text.empty() ? '@' + file.string() : argument.text);
        }
        if (const auto unused = kp::describeUnusedSettings(input.project, *state.built.build, kernel); !unused.empty())
            throw Error(unused.front());
        input.project.kernel = kernel.name;
        state.run = kp::execute({state.builds, state.runs}, {std::move(input), state.device, state.built.build});
        if (state.run.verdict() == kp::RunVerdict::Failed || state.run.verdict() == kp::RunVerdict::Wrong)
            throw Error(state.run.summary());
        return state.run.result.output;
    });
}

std::optional<double> Program::measureMicroseconds() {
    if (!m_state->device.can.measureTime)
        return std::nullopt;
    kp::Run& run = m_state->run;
    if (!run.hasBuffers)
        throw Error("There is no completed launch to time.");
    run.timed = kp::Timed::Alone;
    translatingErrors([&] { kp::timeRun({m_state->builds, m_state->runs}, run); });
    if (!run.timing)
        throw Error(run.summary());
    return kp::summarize(run.timing->samplesUs).median;
}

std::vector<std::byte> Program::readBytes(const std::string& buffer, std::size_t valueSize) {
    return translatingErrors([&] {
        const kp::Run& run = m_state->run;
        const auto buffers = run.hasBuffers ? std::span(run.plan().buffers) : std::span<const kp::BufferSpec>();
        const std::size_t index = kp::findBuffer(buffers, buffer);
        const kp::BufferSpec& spec = buffers[index];
        if (spec.element.size % valueSize != 0)
            throw kp::badInput("{} is {}, which cannot be read as values of {} bytes.", buffer, spec.description(),
                               valueSize);
        std::vector<std::byte> bytes(spec.bytes());
        kp::forEachBatch(spec.elementCount(), spec.element.size, {}, [&](std::uint64_t first, std::uint64_t count) {
            const kp::Bytes part = m_state->runs.readElements(index, first, count);
            std::memcpy(&bytes[first * spec.element.size], part.data(), part.size());
        });
        return bytes;
    });
}

} // namespace kernelpad
