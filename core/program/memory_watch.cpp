#include "core/program/memory_watch.h"

#include "core/base/text.h"
#include "core/program/program_run.h"
#include "core/sim/exec/block.h"

namespace kp {

namespace {

std::string onLine(std::string_view what, const SourceLine& place) {
    return place.line == 0
               ? std::string(what)
               : fmt::format("{} on line {} of {}", what, place.line, fs::path(place.file).filename().string());
}

} // namespace

void MemoryWatch::noteAllocation(const ProgramAllocation& allocation) {
    if (m_checks && allocation.range.bytes > 0 &&
        (allocation.kind == runtime::MemoryKind::Device || allocation.kind == runtime::MemoryKind::Managed))
        m_simulator.memory().followWrites(allocation.range.address, allocation.kind == runtime::MemoryKind::Device);
}

void MemoryWatch::hint(const ProgramAllocation& allocation, const sim::WrittenBytes& written, std::uint64_t first,
                       std::uint64_t end, const SourceLine& place) {
    const std::uint64_t size = written.storeBytes;
    const std::string part =
        size == 0 ? "any" : fmt::format("elements {} to {}", groupDigits(first / size), groupDigits((end - 1) / size));
    mergeFindings(
        m_watch.run().hints,
        {{FindingKind::UnwrittenOutput,
          fmt::format("No kernel wrote {} of {}. If all are meant to be written, check the grid and the index.", part,
                      allocation.description()),
          place.file, place.line}});
}

/// The host's own writes to managed memory are not seen, so only an end that the kernels stopped short of is told.
void MemoryWatch::noteLastUse(const ProgramAllocation& allocation) {
    if (allocation.kind != runtime::MemoryKind::Managed || allocation.range.bytes == 0 || !allocation.symbol.empty())
        return;
    const sim::Region& region = m_simulator.memory().regionAt(allocation.range.address);
    const sim::WrittenBytes* written = region.writtenBytes.get();
    const std::uint64_t first = written != nullptr ? written->firstUnwritten(0, region.bytes) : 0;
    if (first == 0 || first == region.bytes || written->hasAtomics ||
        written->firstWritten(first, region.bytes) < region.bytes)
        return;
    if (2 * first > region.bytes || std::all_of(region.data + first, region.data + region.bytes, std::logical_not()))
        hint(allocation, *written, first, region.bytes, allocation.lastWriterPlace);
}

/// A short gap may be a struct's padding.
void MemoryWatch::noteResult(DeviceRange range, const SourceLine& place) {
    constexpr std::uint64_t shortestGap = 64;
    const ProgramAllocation* allocation = m_checks ? m_watch.allocations().holding(range.address) : nullptr;
    if (allocation == nullptr || allocation->kind != runtime::MemoryKind::Device)
        return;
    const auto [region, origin] = m_simulator.memory().regionAround(range.address);
    const std::uint64_t last = range.address - origin + range.bytes;
    bool hasPadding = false;
    for (std::uint64_t first = range.address - origin;
         region->writtenBytes && (first = region->writtenBytes->firstUnwritten(first, last)) < last;) {
        const std::uint64_t end = region->writtenBytes->firstWritten(first, last);
        if (end - first >= shortestGap || (end == last && !hasPadding))
            return hint(*allocation, *region->writtenBytes, first, end, place);
        hasPadding = true;
        first = end;
    }
}

void MemoryWatch::noteOrder(runtime::StreamPosition own, ByteView before) {
    m_work = {own};
    for (std::size_t at = 0; at + sizeof own <= before.size(); at += sizeof own) {
        const auto last = loadRaw<runtime::StreamPosition>(&before[at]);
        m_work->before[last.stream] = last.position;
    }
}

void MemoryWatch::noteWriter(DeviceAddress address, std::string_view what, const SourceLine& place) {
    if (ProgramAllocation* allocation = m_watch.allocations().holding(address)) {
        allocation->lastWriter = onLine(what, place);
        allocation->lastWriterPlace = place;
    }
}

void MemoryWatch::noteTransfer(std::string_view what, DeviceRange target, DeviceRange source, const SourceLine& place) {
    if (!m_work)
        return;
    m_work->footprint = std::make_unique<Footprint>(target, source);
    finishWork(fmt::format("the {}", what), place);
}

void MemoryWatch::beforeLaunch() {
    if (!m_work)
        return;
    m_work->footprint = std::make_unique<Footprint>();
    m_simulator.watchWith([this](sim::Block& block) { block.addObserver(m_work->footprint->makeObserver()); });
}

void MemoryWatch::afterLaunch(const ProgramLaunch& launch) {
    const std::string name = fmt::format("launch {}, of {},", launch.number, shortKernelName(launch.kernel));
    m_simulator.watchWith(nullptr);
    for (const DeviceAddress address : m_simulator.memory().takeWritten())
        noteWriter(address, name, launch.place);
    if (m_work)
        finishWork(name, launch.place);
}

void MemoryWatch::finishWork(std::string name, const SourceLine& place) {
    constexpr std::size_t mostWork = 256;
    constexpr std::size_t mostPages = 1U << 17U;
    StreamWork work = std::exchange(m_work, std::nullopt).value();
    work.name = std::move(name);
    work.place = place;
    std::size_t pages = work.footprint->pageCount();
    for (const StreamWork& earlier : m_earlier) {
        pages += earlier.footprint->pageCount();
        const auto conflict = work.before[earlier.own.stream] < earlier.own.position
                                  ? earlier.footprint->conflictWith(*work.footprint)
                                  : std::nullopt;
        if (!conflict)
            continue;
        const ProgramAllocation* memory = m_watch.allocations().holding(conflict->address);
        m_watch.report(
            FindingKind::Race,
            fmt::format("Race between streams: {} {} {}, which {} {} on another stream, in no fixed order. Put both on "
                        "one stream, or make the later one wait with cudaStreamWaitEvent().",
                        work.name, conflict->doesLaterWrite ? "writes" : "reads",
                        memory != nullptr
                            ? fmt::format("byte {} of {}", groupDigits(conflict->address - memory->range.address),
                                          memory->description())
                            : "a device variable",
                        earlier.name, conflict->doesEarlierWrite ? "writes" : "reads"),
            place, earlier.place);
    }
    if (work.own.position != 0)
        m_earlier.push_back(std::move(work));
    for (; m_earlier.size() > mostWork || (m_earlier.size() > 1 && pages > mostPages); m_earlier.pop_front())
        pages -= m_earlier.front().footprint->pageCount();
}

} // namespace kp
