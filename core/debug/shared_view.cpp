#include "core/debug/shared_view.h"

#include "core/base/text.h"

namespace kp::debug {

namespace {

constexpr std::uint64_t mostCells = 16'384;

constexpr std::size_t mostRounds = 12;
/// Of warps, looking back. It keeps a step quick in a long loop without barriers.
constexpr std::ptrdiff_t mostAccesses = 8192;

class SharedViewer {
public:
    SharedViewer(const ThreadState& state, const sim::SourceVariable& variable)
        : m_state(state), m_trace(state.trace()), m_element(&variable.type) {
        m_view = {
            variable.name, variable.type.name, {}, {ptx::Space::Shared, static_cast<std::uint32_t>(variable.address)}};
        const std::uint64_t bytes = m_trace.memories.at(m_view.memory).bytes;
        for (; m_element->kind == TypeKind::Array && m_element->element().size > 0; m_element = &m_element->element())
            m_view.shape.push_back(m_element->count != 0 ? m_element->count : bytes / m_element->element().size);
        if (variable.type.kind == TypeKind::Array && variable.type.count == 0 && !m_view.shape.empty())
            m_view.typeName = replaceAll(m_view.typeName, "[0]", fmt::format("[{}]", m_view.shape.front()));
        m_view.cellBytes = std::max<std::uint64_t>(m_element->size, 1);
        m_view.cells.resize(std::min(bytes / m_view.cellBytes, mostCells));
    }

    SharedView view() {
        addValues();
        addTouches();
        return std::move(m_view);
    }

private:
    void addValues() {
        constexpr std::size_t mostLeavesInCell = 4;
        const std::vector<Leaf> leaves = leavesOf(*m_element, "", 0, m_view.cellBytes, mostLeavesInCell);
        const Image image =
            imageOf(m_trace, {m_view.memory, 0, m_view.cells.size() * m_view.cellBytes}, 0, m_state.stop().end);
        for (std::size_t index = 0; index < m_view.cells.size(); ++index) {
            SharedCell& cell = m_view.cells[index];
            for (const Leaf& leaf : leaves) {
                if (const std::uint64_t at = index * m_view.cellBytes + leaf.offset; image.isKnown[at]) {
                    cell.text += (cell.text.empty() ? "" : ", ") + m_state.textOf(leaf, &image.bytes[at]);
                    cell.setter = cell.setter.tick == never || image.setters[at].tick > cell.setter.tick
                                      ? image.setters[at]
                                      : cell.setter;
                }
            }
        }
    }

    static void touch(Touched& touched, AccessKind kind) {
        touched = {touched.isRead || kind != AccessKind::Store, touched.isWritten || kind != AccessKind::Load};
    }

    /// A round that ends at this very moment is still the present one.
    std::size_t roundAt(Tick tick) const {
        return std::ranges::upper_bound(m_trace.barriers, tick) - m_trace.barriers.begin();
    }

    void addTouches() {
        const Stop& stop = m_state.stop();
        const std::vector<std::uint32_t>& all = m_trace.memories.at(m_view.memory).accesses;
        const auto end = std::ranges::partition_point(
            all, [&](std::uint32_t each) { return m_trace.accesses[each].tick < stop.end; });
        const std::size_t present = roundAt(stop.end - 1);
        const bool hasRounds = m_view.cells.size() <= mostCellsInRounds;
        std::optional<std::size_t> round;
        for (auto each = end - std::min(end - all.begin(), mostAccesses); each != end; ++each) {
            const TracedAccess& access = m_trace.accesses[*each];
            const std::size_t own = roundAt(access.tick);
            if (own + (hasRounds ? 4 * mostRounds : 0) < present)
                continue;
            if (hasRounds && std::exchange(round, own) != own) {
                m_view.rounds.push_back({std::vector<Touched>(m_view.cells.size())});
                m_reads.assign(m_trace.geometry.threads(), {});
            }
            const unsigned warp = m_trace.steps[access.tick].warp;
            const bool isNow = access.tick >= stop.begin && warp == m_state.path().warp();
            sim::forEachLane(access.lanes, [&](unsigned lane) {
                const std::uint64_t offset = m_trace.offsetOf(access, lane);
                for (std::uint64_t index = offset / m_view.cellBytes;
                     index * m_view.cellBytes < offset + access.bytes && index < m_view.cells.size(); ++index) {
                    if (isNow)
                        touch(m_view.cells[index].now, access.kind);
                    if (own == present)
                        touch(m_view.cells[index].lately, access.kind);
                    if (hasRounds)
                        addToRound(static_cast<std::uint32_t>(index), access.kind, m_reads[warp * warpLanes + lane]);
                }
            });
        }
        if (m_view.rounds.size() > mostRounds)
            m_view.rounds.erase(m_view.rounds.begin(), m_view.rounds.end() - mostRounds);
    }

    void addToRound(std::uint32_t cell, AccessKind kind, std::vector<std::uint32_t>& reads) {
        constexpr std::size_t mostSources = 4;
        SharedRound& round = m_view.rounds.back();
        touch(round.cells[cell], kind);
        if (kind == AccessKind::Load && reads.size() <= mostSources)
            reads.push_back(cell);
        if (kind == AccessKind::Load)
            return;
        for (const std::uint32_t source : reads.size() <= mostSources ? std::span(reads) : std::span<std::uint32_t>())
            round.flows.emplace_back(source, cell);
        reads.clear();
    }

    const ThreadState& m_state;
    const BlockTrace& m_trace;
    const Type* m_element;
    SharedView m_view;
    std::vector<std::vector<std::uint32_t>> m_reads; ///< Of each thread, since its last write.
};

} // namespace

std::string SharedView::nameOf(std::size_t cell) const {
    std::string text = name;
    for (const std::uint64_t index : indicesOf(cell, shape))
        text += fmt::format("[{}]", index);
    return text;
}

std::vector<SharedView> sharedViewsOf(const ThreadState& state) {
    std::vector<SharedView> views;
    for (const sim::SourceVariable& variable : state.trace().program->source.variables) {
        const auto isSame = [&](const SharedView& view) { return view.memory.index == variable.address; };
        if (variable.storage == sim::SourceVariable::Storage::Shared && std::ranges::none_of(views, isSame))
            views.push_back(SharedViewer(state, variable).view());
    }
    return views;
}

} // namespace kp::debug
