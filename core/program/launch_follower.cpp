#include "core/program/launch_follower.h"

#include "core/analysis/listing/build_listing.h"
#include "core/base/codec.h"
#include "core/binary/demangle.h"
#include "core/compile/nvcc/work_folder.h"
#include "core/program/program_kernels.h"
#include "core/program/program_run.h"

namespace kp {
namespace {

/// Of one kernel's different launches. The model takes up to a second for each of the first, and a quarter of that for
/// each of the others.
constexpr std::size_t mostModelledFully = 4;
constexpr std::size_t mostModelled = 64;

} // namespace

LaunchFollower::LaunchFollower(Device& device, const ProgramContext& context, Allocations& allocations,
                               std::vector<std::string> userFiles)
    : m_device(device), m_context(context), m_allocations(allocations), m_userFiles(std::move(userFiles)) {}

void LaunchFollower::beforeLaunch(ModuleId module, const DeviceCode& code, const KernelLaunch& launch, bool isTimed) {
    const LaunchPlan plan{.calls = {{launch}}};
    m_symbol = launch.symbol;
    m_model = nullptr;
    m_counts.reset();
    try {
        if (isTimed)
            chooseModel(module, code, plan);
    } catch (const Error& error) {
        throwIfStopped(m_context.stop);
        doubt(error.what());
    }
    if (!m_context.request.simulation.profiles || m_context.build.options.isDebug)
        return;
    try {
        const MachineModule machine = moduleOf(code);
        const sass::LiveMemory memory = memoryOf(module);
        sass::DeviceImage image(memory, machine.cubin, machine.capability);
        m_counts = countMachineCode(machine, plan, image, m_context.stop);
    } catch (const Error&) { // The profile says that it is of the PTX.
        throwIfStopped(m_context.stop);
    }
}

void LaunchFollower::chooseModel(ModuleId module, const DeviceCode& code, const LaunchPlan& plan) {
    std::deque<Modelled>& known = m_modelled[m_symbol];
    const Bytes launch = encode(plan.first());
    if (const auto same = std::ranges::find(known, launch, &Modelled::launch); same != known.end()) {
        m_model = &*same;
        return;
    }
    if (known.size() == mostModelled) {
        m_model = &known.back();
        return doubt(fmt::format("Only its first {} different launches went through the model, and the others are "
                                 "scaled from those.",
                                 mostModelled));
    }
    m_model = &known.emplace_back(Modelled{launch});
    const MachineModule machine = moduleOf(code);
    const sass::LiveMemory memory = memoryOf(module);
    sass::DeviceImage image(memory, machine.cubin, machine.capability);
    const Prediction prediction =
        predictTime(machine, plan, image, m_context.predictedGpu.value(),
                    {.seeksRemedies = false, .isHurried = known.size() > mostModelledFully}, m_context.stop);
    m_model->timeUs = prediction.timeUs;
    for (const std::string& sentence : prediction.doubts)
        doubt(sentence);
    for (const Bytes& value : plan.first().parameters) {
        const ProgramAllocation* target = value.size() == sizeof(DeviceAddress)
                                              ? m_allocations.holding(loadRaw<DeviceAddress>(value.data()))
                                              : nullptr;
        if (target != nullptr && target->kind != runtime::MemoryKind::Device)
            doubt("The model leaves out the time that managed or pinned memory takes to reach the GPU.");
    }
}

std::optional<double> LaunchFollower::afterLaunch(RunResult& result) {
    if (!result.simulation)
        return std::nullopt;
    std::optional<Profile>& profile = result.simulation->profile;
    if (profile && m_counts)
        profile = m_counts->withExamplesOf(*profile);
    if (m_model == nullptr || !m_model->timeUs)
        return std::nullopt;
    // The same launch does more or less work on other data.
    const std::uint64_t steps = std::max<std::uint64_t>(result.simulation->stepsRun, 1);
    m_model->steps = m_model->steps == 0 ? steps : m_model->steps;
    const double launchUs = m_context.predictedGpu.value().profile.launchUs;
    return launchUs + (*m_model->timeUs - launchUs) * static_cast<double>(steps) / static_cast<double>(m_model->steps);
}

MachineModule LaunchFollower::moduleOf(const DeviceCode& code) const {
    if (code.image.cubin.empty())
        throw badInput("It has no machine code.");
    Listing listing = *disassembleWithLines(m_context.environment, code.image.cubin, m_context.stop);
    for (std::string& file : listing.files)
        file = withRealPaths(std::move(file), m_context.build.host.value().aliases);
    return {code.image.cubin, m_context.build.target.capability, code.kernels, m_userFiles,
            std::make_shared<const Listing>(std::move(listing))};
}

sass::LiveMemory LaunchFollower::memoryOf(ModuleId module) const {
    sass::LiveMemory memory{
        .findVariable = [this, module](const std::string& symbol) { return m_device.findVariable(module, symbol); },
        .read = [this](DeviceAddress source, std::span<std::uint8_t> target) { m_device.read(source, target); }};
    for (const ProgramAllocation* allocation : m_allocations.live())
        memory.allocations.push_back(allocation->range);
    return memory;
}

void LaunchFollower::doubt(std::string_view sentence) {
    std::string text = fmt::format("{}: {}", shortKernelName(withoutParameterList(demangle(m_symbol))), sentence);
    if (std::ranges::count(m_doubts, text) == 0)
        m_doubts.push_back(std::move(text));
}

} // namespace kp
