#include "core/sim/simulated_plan.h"

#include "core/base/limits.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/data/generator.h"
#include "core/device/launch_limits.h"

namespace kp::sim {
namespace {

Error noRoomFor(std::span<const BufferSpec> buffers) {
    UInt128 needed = 0;
    for (const BufferSpec& buffer : buffers)
        needed += buffer.bytes();
    return badInput("The buffers need {}, but the simulator's limit is {}, three quarters of this machine's memory.",
                    formatBytes(static_cast<std::uint64_t>(std::min<UInt128>(needed, UINT64_MAX))),
                    formatBytes(GlobalMemory::limitBytes()));
}

Finding timeOutBetweenLaunches(const LaunchPlan& plan, std::uint64_t done) {
    return {FindingKind::TimedOut,
            fmt::format("The simulation was stopped at the time-out of {} s, after {} of {}. The simulator is far "
                        "slower than a GPU: use a smaller problem or fewer launches, or raise the time-out.",
                        plan.simulation.timeoutSeconds, groupDigits(done),
                        counted(plan.launchCount(), "launch", "launches"))};
}

} // namespace

SimulatedPlan::SimulatedPlan(std::shared_ptr<const ptx::Module> module, const LaunchPlan& plan, VectorLevel level,
                             const std::stop_token& stop)
    : m_device(level), m_module(m_device.load(std::move(module))), m_plan(plan), m_holders(plan.buffers.size()) {
    makeBuffers(stop);
}

void SimulatedPlan::prepareKernels() {
    m_kernels.clear();
    for (const KernelCall& call : m_plan.calls)
        checkingCall(call, [&] { m_kernels.push_back(&m_device.prepare(m_module, call.launch, m_plan.simulation)); });
}

/// The buffers come before any variable that only the code names, so that an edit does not move them. They are filled
/// last, so that a launch which cannot start is refused at once.
void SimulatedPlan::makeBuffers(const std::stop_token& stop) {
    for (const BufferSpec& buffer : m_plan.buffers) {
        const auto variable = m_device.findVariable(m_module, buffer.symbol);
        Bytes& compiled = m_compiledValues.emplace_back();
        if (variable && variable->bytes == buffer.bytes()) {
            const ByteView values = m_device.memory().bytesAt(variable->address, variable->bytes);
            compiled.assign(values.begin(), values.begin() + (asText(values).find_last_not_of('\0') + 1));
            m_addresses.push_back(variable->address);
        } else if (const auto address = m_device.allocate(
                       {buffer.name, buffer.bytes(), static_cast<std::uint32_t>(buffer.element.size)})) {
            m_addresses.push_back(*address);
        } else {
            throw noRoomFor(m_plan.buffers);
        }
    }
    m_relocation = Relocation(m_plan.buffers, m_addresses);
    prepareKernels();
    for (std::size_t buffer = 0; buffer < m_plan.buffers.size(); ++buffer) {
        if (m_plan.buffers[buffer].fill != Fill::Initial)
            fill(buffer, stop);
    }
}

void SimulatedPlan::fill(std::size_t buffer, const std::stop_token& stop) {
    const BufferSpec& spec = m_plan.buffers[buffer];
    const std::span<std::uint8_t> contents = m_device.memory().bytesAt(addressOf(buffer), spec.bytes());
    generateAll(spec, contents, stop);
    m_relocation.toDevice(spec, contents);
    if (spec.fill == Fill::Initial)
        m_device.write(addressOf(buffer), m_compiledValues[buffer]);
}

void SimulatedPlan::continueWith(const LaunchPlan& plan, const std::stop_token& stop) {
    const std::vector<BufferSpec> former = std::exchange(m_plan, plan).buffers;
    prepareKernels();
    for (std::size_t buffer = 0; buffer < former.size(); ++buffer) {
        if (!m_plan.buffers[buffer].isLaidOutLike(former[buffer]))
            m_plan.buffers[buffer] = former[buffer];
        else if (m_plan.buffers[buffer] != former[buffer])
            fill(buffer, stop);
    }
}

void SimulatedPlan::rewind(const std::stop_token& stop) {
    m_holders = BufferHolders(m_plan.buffers.size());
    for (std::size_t buffer = 0; buffer < m_addresses.size(); ++buffer) {
        if (Region& region = m_device.memory().regionAt(m_addresses[buffer]); region.isWritten) {
            fill(buffer, stop);
            region.isWritten = false;
        }
    }
}

Bytes SimulatedPlan::valueOf(const AsTensorMap& argument, DeviceAddress buffer) {
    Bytes encoded = m_device.encodeTensorMap(argument.on(buffer));
    if (!argument.isInMemory)
        return encoded;
    DeviceAddress& stored = m_storedMaps[encoded];
    if (stored == 0)
        stored = m_device.allocate({"a tensor map", encoded.size()}).value();
    m_device.write(stored, encoded); // A kernel may have changed it.
    return rawBytesOf(stored);
}

KernelLaunch SimulatedPlan::withBuffers(const KernelCall& call) {
    GlobalMemory& memory = m_device.memory();
    for (std::size_t buffer = 0; buffer < m_plan.buffers.size(); ++buffer) // A swap moves the names.
        memory.regionAt(addressOf(buffer)).name = m_plan.buffers[buffer].name;
    memory.dropTextures();
    KernelLaunch launch = call.launch;
    for (const BufferArgument& argument : call.buffers) {
        const DeviceAddress address = addressOf(argument.buffer);
        const auto pointer = [&](AsPointer kind) { return rawBytesOf(kind.from(address)); };
        const auto tensorMap = [&](const AsTensorMap& kind) { return valueOf(kind, address); };
        const auto texture = [&](const TextureOptions& options) {
            return rawBytesOf(memory.addTexture(textureImageOf(m_plan.buffers[argument.buffer], address, options)));
        };
        argument.store(std::visit(Overloaded{pointer, texture, tensorMap}, argument.kind), launch.parameters);
    }
    return launch;
}

RunResult SimulatedPlan::run(const RunControl& control) {
    constexpr double reportMilliseconds = 100;
    RunResult whole{.simulation = SimulationResult{.wasChecked = m_plan.simulation.options.checks}};
    for (const KernelCall& call : m_plan.calls)
        whole.simulation->blocksInGrid += call.launch.grid.volume() * call.repeats * m_plan.cycles;
    const std::uint64_t launches = m_plan.launchCount();
    std::uint64_t done = 0;
    const Stopwatch watch;
    double reportedAt = 0;
    const auto report = [&](double fraction) {
        reportedAt = watch.milliseconds();
        control.onProgress((static_cast<double>(done) + fraction) / static_cast<double>(launches));
    };

    const SimulationOptions& options = m_plan.simulation.options;
    const bool seeksUnwritten =
        options.checks && !m_plan.simulation.isTwin && options.sampleBlocks == 0 && !m_plan.continues;
    for (std::size_t buffer = 0; seeksUnwritten && buffer < m_addresses.size(); ++buffer) {
        if (m_plan.buffers[buffer].fill == Fill::Constant)
            m_device.memory().followWrites(m_addresses[buffer], false);
    }
    control.onKernel(true);
    forEachLaunch(m_plan, m_holders, [&](std::size_t index) {
        throwIfStopped(control.stop);
        const double secondsSpent = watch.milliseconds() / 1000;
        if (secondsSpent > m_plan.simulation.timeoutSeconds && done > 0) {
            whole.findings.push_back(timeOutBetweenLaunches(m_plan, done));
            return whole.isCompleted = false;
        }
        const KernelCall& call = m_plan.calls[index];
        RunResult next = m_device.run(m_module, *m_kernels[index], withBuffers(call), m_plan.simulation,
                                      {.stop = control.stop, .onProgress = report}, secondsSpent);
        for (Finding& finding : next.findings)
            finding.setLaunch(done);
        for (std::optional<Origin>* origin : {&next.simulation->firstNaN, &next.simulation->firstInfinity}) {
            if (*origin)
                (*origin)->thread.launch = done;
        }
        ++done;
        appendResult(whole, std::move(next),
                     launches > 1 ? fmt::format("launch {} of {}, in step {}", groupDigits(done), groupDigits(launches),
                                                call.step + 1)
                                  : "");
        if (done < launches && watch.milliseconds() > reportedAt + reportMilliseconds)
            report(0);
        return whole.isCompleted;
    });
    control.onKernel(false);

    whole.simulation->milliseconds = watch.milliseconds();
    if (!whole.isCompleted)
        whole.simulation->profile.reset();
    for (std::size_t buffer = 0; buffer < m_addresses.size(); ++buffer)
        whole.isBufferWritten.push_back(m_holders[buffer] != buffer ||
                                        m_device.memory().regionAt(m_addresses[buffer]).isWritten);
    if (seeksUnwritten && whole.isCompleted)
        whole.unwritten = unwrittenParts();
    return whole;
}

std::vector<UnwrittenPart> SimulatedPlan::unwrittenParts() {
    std::vector<UnwrittenPart> parts;
    for (std::size_t buffer = 0; buffer < m_addresses.size(); ++buffer) {
        const Region& region = m_device.memory().regionAt(addressOf(buffer));
        const WrittenBytes* written = region.writtenBytes.get();
        if (written == nullptr || !region.isWritten || written->hasAtomics || m_holders[buffer] != buffer)
            continue;
        const std::uint64_t size = m_plan.buffers[buffer].element.size;
        UnwrittenPart part{buffer};
        for (std::uint64_t start = 0; (start = written->firstUnwritten(start, region.bytes)) < region.bytes;) {
            const std::uint64_t end = written->firstWritten(start, region.bytes);
            const std::uint64_t first = (start + size - 1) / size;
            part.first = part.count == 0 ? first : part.first;
            part.count += std::max(first, end / size) - first;
            start = end;
        }
        if (part.count > 0)
            parts.push_back(part);
    }
    return parts;
}

void SimulatedPlan::read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) {
    const DeviceAddress address = addressOf(buffer);
    const BufferSpec& spec = m_plan.buffers[buffer];
    if (offset > spec.bytes() || target.size() > spec.bytes() - offset)
        throw badInput("That is past the end of {}.", spec.name);
    if (moment == Moment::After) {
        const auto source = [&](std::uint64_t first, std::span<std::uint8_t> part) {
            m_device.read(address + first, part);
        };
        return m_relocation.readStored(spec, source, offset, target);
    }
    // Keeping a copy would halve the size of what can be simulated, so the contents are made again.
    const std::uint64_t size = spec.element.size;
    const std::uint64_t start = offset / size * size;
    Bytes whole((offset - start + target.size() + size - 1) / size * size);
    generate(spec, offset / size, whole);
    if (const Bytes& compiled = m_compiledValues[buffer]; spec.fill == Fill::Initial && start < compiled.size())
        std::copy_n(&compiled[start], std::min<std::uint64_t>(compiled.size() - start, whole.size()), whole.data());
    std::copy_n(whole.data() + (offset - start), target.size(), target.data());
}

} // namespace kp::sim
