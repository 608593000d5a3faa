#include "core/cache/foreign/batch_reader.h"

#include "core/base/sha256.h"
#include "core/base/units.h"
#include "core/cache/layout.h"

namespace kp::foreign {
namespace {

struct Candidate {
    const CacheFacts& cache;
    const EntryFiles& entry;
    bool isPinned = false;
    bool mayBeLoose = false; ///< If it proves to be no entry.

    std::string path() const { return entry.parent().folder().pathOf(entry.name()); }

    std::uint64_t stamp() const {
        return mixStamp(entry.stamp(), (cache.isProven ? 1 : 0) + (cache.isPurgeable ? 2 : 0) + (isPinned ? 4 : 0));
    }
};

/// The item that a candidate is, if any.
std::optional<CacheItem> identify(const Candidate& candidate, ReadContext& context, SourceWatch::Mask& sourceMask) {
    Reading reading(context);
    reading.run(*candidate.cache.reader, candidate.entry);
    sourceMask = reading.sourceMask;
    if (reading.evidence == Evidence::For || (reading.evidence == Evidence::None && candidate.cache.isProven)) {
        reading.item.isPurgeable = candidate.cache.isPurgeable;
        reading.item.isPinned = candidate.isPinned;
        return std::move(reading.item);
    }
    if (!candidate.mayBeLoose || candidate.cache.reader == &looseReader())
        return std::nullopt;
    const FolderChild file{candidate.entry.name(), NodeKind::File};
    const CacheFacts none{&looseReader()};
    EntryFiles alone(candidate.entry.parent(), file);
    return looseReader().gather(alone) ? identify({none, alone}, context, sourceMask) : std::nullopt;
}

/// An entry that is purged while it is read is not damaged.
bool hasVanished(const EntryFiles& entry) {
    return !entry.parent().folder().statusOf(entry.name());
}

bool isPinned(const CacheFacts& cache, const FolderChild& child) {
    const auto name = cache.pins.empty() ? std::nullopt : EntryName::parse(child.name);
    return name && std::binary_search(cache.pins.begin(), cache.pins.end(), name->id);
}

/// The work on one batch.
class BatchPass {
public:
    BatchPass(const BatchReader& batchReader, ReadContext& context) : m_batchReader(batchReader), m_context(context) {}

    void visit(const EntryBatch::Offer& offer, const EntryFolder& subfolder, Subpath subpath) {
        try {
            if (m_batchReader.stop.stop_requested())
                return;
            if (offer.role == Role::Subfolder)
                visitSubfolder(offer, subfolder, subpath);
            else if (offer.role == Role::Entry && !claim(offer, subfolder) && subpath.empty() &&
                     offer.cache.reader != &looseReader())
                findings.unrelated.push_back(offer.child);
        } catch (const Error& failure) {
            findings.notices.emplace_back(failure.what());
        }
    }

    Findings findings;

private:
    void visitSubfolder(const EntryBatch::Offer& offer, const EntryFolder& parent, Subpath above) {
        const auto folder = parent.folder().openChild(offer.child.name);
        if (!folder)
            return;
        cover(*folder);
        if (m_batchReader.recall)
            findings.watched.emplace_back(ChangeWatch::observe(*folder), ChangeWatch::InTurn);
        std::vector<std::string> subpath(above.begin(), above.end());
        subpath.push_back(offer.child.name);
        const EntryFolder subfolder(parent.cache(), *folder);
        for (FolderChild& child : folder->list()) {
            const Role role = offer.cache.reader->roleOf(subfolder.cache(), subpath, child);
            if (child.kind != NodeKind::Other)
                visit({offer.cache, std::move(child), role}, subfolder, subpath);
        }
    }

    /// False where the name is left for others to look at.
    bool claim(const EntryBatch::Offer& offer, const EntryFolder& subfolder) {
        EntryFiles entry(subfolder, offer.child);
        if (!offer.cache.reader->gather(entry) || (offer.child.isFolder() && !entry.ownFolder()))
            return false;
        const bool mayBeLoose = offer.child.isFile() && &subfolder.folder() == &subfolder.cache();
        const Candidate candidate{offer.cache, entry, isPinned(offer.cache, offer.child), mayBeLoose};
        const Verdict verdict = judge(candidate);
        if (verdict == Verdict::Damaged && m_batchReader.recall) {
            // It may only be half written, and finishing it need not change its folder.
            const bool isYoung = secondsSinceEpoch() - entry.modifiedAt() < 600;
            findings.watched.emplace_back(ChangeWatch::observe(candidate.path()),
                                          isYoung ? ChangeWatch::EveryTime : ChangeWatch::InTurn);
        }
        if (verdict != Verdict::NoEntry && entry.ownFolder())
            cover(*entry.ownFolder());
        return verdict != Verdict::NoEntry || mayBeLoose;
    }

    Verdict judge(const Candidate& candidate) {
        const std::string path = candidate.path();
        Finding finding{path.substr(m_batchReader.rootLength), candidate.stamp()};
        auto verdict = m_batchReader.recall ? m_batchReader.recall(finding.relativePath, finding.stamp) : std::nullopt;
        finding.isAsBefore = verdict.has_value();
        if (!verdict)
            verdict = read(candidate, finding);
        if (finding.item && finding.item->id.empty()) {
            const Sha256 hash = sha256(asBytes(path));
            finding.item->id = toHex(ByteView(hash).first(8));
        }
        findings.candidates.push_back(std::move(finding));
        return *verdict;
    }

    Verdict read(const Candidate& candidate, Finding& finding) {
        finding.item = identify(candidate, m_context, finding.sourceMask);
        const bool isDamaged = finding.item && finding.item->state == EntryState::Damaged;
        if (isDamaged && hasVanished(candidate.entry))
            finding.item.reset();
        if (!finding.item)
            return Verdict::NoEntry;
        return isDamaged ? Verdict::Damaged : Verdict::Listed;
    }

    void cover(const Folder& folder) {
        if (m_batchReader.otherRoots.contains(folder.path()))
            findings.coveredRoots.push_back(folder.path());
    }

    const BatchReader& m_batchReader;
    ReadContext& m_context;
};

} // namespace

Findings BatchReader::read(const EntryBatch& batch, ReadContext& context) const {
    BatchPass pass(*this, context);
    pass.findings.candidates.reserve(batch.offers.size());
    for (const EntryBatch::Offer& offer : batch.offers)
        pass.visit(offer, *batch.subfolder, batch.subpath);
    return std::move(pass.findings);
}

} // namespace kp::foreign
