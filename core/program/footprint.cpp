#include "core/program/footprint.h"

namespace kp {

class Footprint::BlockObserver final : public sim::Observer {
public:
    explicit BlockObserver(Footprint& whole) : m_whole(whole) {}
    BlockObserver(const BlockObserver&) = delete;
    BlockObserver& operator=(const BlockObserver&) = delete;

    ~BlockObserver() override {
        const std::scoped_lock lock(m_whole.m_mutex);
        m_whole.m_pages.merge(m_pages);
        for (const auto& [number, page] : m_pages) {
            Page& known = m_whole.m_pages[number];
            for (std::size_t word = 0; word < page.size(); ++word)
                known[word].add(page[word]);
        }
    }

    bool wantsAccesses() const override { return true; }

    bool caresAbout(const sim::Region& region, AccessKind /*kind*/) const override {
        return region.space == ptx::Space::Global && region.index >= sim::FirstAllocatedRegion && !region.isOnHeap;
    }

    void onAccess(const sim::Warp& /*warp*/, const sim::Instruction& /*step*/, const sim::Access& access) override {
        const bool isStrong = access.ordering != sim::Ordering::Weak;
        if (!caresAbout(access.region, access.kind) || (isStrong && access.kind != AccessKind::Atomic))
            return;
        const DeviceAddress start = access.region.address();
        sim::forEachLane(access.lanes, [&](unsigned lane) {
            const DeviceAddress address = start + access.offsets[lane];
            if (m_lastPage == nullptr || address / pageBytes != m_lastNumber)
                m_lastPage = &m_pages[m_lastNumber = address / pageBytes];
            Word& word = (*m_lastPage)[address % pageBytes / wordBytes];
            const std::uint64_t bits = ((std::uint64_t{1} << access.bytes) - 1) << (address % wordBytes);
            (isStrong ? word.updated : (access.kind == AccessKind::Load ? word.read : word.written)) |= bits;
            if (access.stored != nullptr &&
                std::memcmp(access.region.data + access.offsets[lane],
                            &(*access.stored)[std::size_t{lane} * access.bytes], access.bytes) != 0)
                word.changed |= bits;
        });
    }

private:
    Footprint& m_whole;
    std::map<std::uint64_t, Page> m_pages;
    Page* m_lastPage = nullptr;
    std::uint64_t m_lastNumber = 0;
};

void Footprint::Word::add(const Word& other) {
    *this = {read | other.read, written | other.written, changed | other.changed, updated | other.updated};
}

std::unique_ptr<sim::Observer> Footprint::makeObserver() {
    return std::make_unique<BlockObserver>(*this);
}

Footprint::Word Footprint::wordAt(DeviceAddress start, const Page* page) const {
    if (page != nullptr)
        return (*page)[start % pageBytes / wordBytes];
    const auto bitsBelow = [&](DeviceAddress end) {
        return end <= start ? 0 : (end - start >= wordBytes ? UINT64_MAX : (std::uint64_t{1} << (end - start)) - 1);
    };
    const auto bitsOf = [&](DeviceRange range) {
        return bitsBelow(range.address + range.bytes) & ~bitsBelow(range.address);
    };
    return {bitsOf(m_source), bitsOf(m_target), bitsOf(m_target)};
}

std::optional<Footprint::Conflict> Footprint::conflictWith(const Footprint& later) const {
    const auto pageIn = [](const Footprint& footprint, std::uint64_t number) {
        const auto found = footprint.m_pages.find(number);
        return found != footprint.m_pages.end() ? &found->second : nullptr;
    };
    const auto reaches = [](DeviceRange range, std::uint64_t number) {
        return range.bytes > 0 && range.address / pageBytes <= number &&
               number <= (range.address + range.bytes - 1) / pageBytes;
    };
    const Footprint& other = m_pages.empty() ? *this : later;
    for (const auto& [number, page] : m_pages.empty() ? later.m_pages : m_pages) {
        if (pageIn(other, number) == nullptr && !reaches(other.m_target, number) && !reaches(other.m_source, number))
            continue;
        const Page* const ours = pageIn(*this, number);
        const Page* const theirs = pageIn(later, number);
        for (DeviceAddress start = number * pageBytes; start < (number + 1) * pageBytes; start += wordBytes) {
            const Word first = wordAt(start, ours);
            const Word second = later.wordAt(start, theirs);
            const std::uint64_t bits = ((first.changed | first.updated) & second.read) |
                                       (first.updated & second.written) |
                                       ((first.read | first.written) & (second.changed | second.updated));
            if (const std::uint64_t bit = bits & (0 - bits); bit != 0)
                return Conflict{start + std::countr_zero(bit), ((first.written | first.updated) & bit) != 0,
                                ((second.changed | second.updated) & bit) != 0};
        }
    }
    return std::nullopt;
}

} // namespace kp
