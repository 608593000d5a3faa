#include "core/compile/miss_reasons.h"

#include "core/base/error.h"
#include "core/base/shared_files.h"
#include "core/base/text.h"
#include "core/cache/cache.h"
#include "core/cache/layout.h"
#include "core/cache/usage.h"
#include "core/compile/build_history.h"

#include <algorithm>
#include <deque>

namespace kp {
namespace {

using Phrases = std::vector<std::string>;

/// Reading an entry can only add differences, so no more builds than this need be remembered to find the nearest.
constexpr std::size_t mostEntriesRead = 16;

struct Candidate {
    BuildInputs inputs;
    Phrases settings;
    Phrases headers;
    std::chrono::nanoseconds lastUsedAt{};
    bool isPresent = false;
    bool hasAllHeaders = false;

    std::size_t distance() const { return settings.size() + headers.size(); }
};

bool isNearer(const Candidate& left, const Candidate& right) {
    return std::tuple(left.distance(), right.lastUsedAt, right.inputs.builtAt) <
           std::tuple(right.distance(), left.lastUsedAt, left.inputs.builtAt);
}

class Explanation {
public:
    Explanation(const fs::path& root, const BuildInputs& request, SourceFiles& files)
        : m_root(root), m_history(root), m_request(request), m_files(files) {}

    Phrases find() {
        bool isTextKnownHere = addBuildsOfPath();
        if (m_history.catchUp())
            isTextKnownHere = addBuildsOfPath();
        if (!isTextKnownHere)
            addOriginals();
        return m_candidates.empty() ? Phrases() : describe(nearest());
    }

private:
    /// Keeps the candidate if it is among the nearest, and the latest build of its entry.
    void consider(Candidate candidate) {
        if (m_candidates.size() == mostEntriesRead && candidate.distance() > m_candidates.back().distance())
            return;
        const auto stamp = regularFileStamp(m_history.entryFileOf(candidate.inputs));
        candidate.isPresent = stamp.has_value();
        // A file's time lags the clock by up to a tick, so it alone could put a later build first.
        candidate.lastUsedAt = std::max(stamp.value_or(FileStamp()).modifiedAt, candidate.inputs.builtAt);
        const auto same = std::find_if(m_candidates.begin(), m_candidates.end(), [&](const Candidate& each) {
            return each.inputs.entryFileName == candidate.inputs.entryFileName;
        });
        if (same != m_candidates.end()) {
            if (same->inputs.builtAt >= candidate.inputs.builtAt)
                return;
            m_candidates.erase(same);
        }
        const auto place = std::lower_bound(m_candidates.begin(), m_candidates.end(), candidate, isNearer);
        m_candidates.insert(place, std::move(candidate));
        if (m_candidates.size() > mostEntriesRead)
            m_candidates.pop_back();
    }

    /// Returns whether one of them is of the request's text.
    bool addBuildsOfPath() {
        bool isTextKnown = false;
        m_history.visitBuildsOf(m_request.sourcePath, [&](BuildInputs build) {
            isTextKnown = isTextKnown || build.sourceHash == m_request.sourceHash;
            Phrases settings = describeDifferences(build, m_request);
            Phrases headers = describeChanges(build.headers, m_files);
            consider({std::move(build), std::move(settings), std::move(headers)});
        });
        return isTextKnown;
    }

    /// The builds of this same text under other paths.
    void addOriginals() {
        constexpr std::size_t mostPaths = 4;
        std::vector<std::string> paths = m_history.pathsOf(m_request.sourceHash, mostPaths);
        std::erase(paths, m_request.sourcePath);
        for (const std::string& path : paths) {
            const std::string origin = describeOrigin(path);
            m_history.visitBuildsOf(path, [&](BuildInputs build) {
                if (build.sourceHash != m_request.sourceHash)
                    return;
                Phrases settings = describeDifferences(build, m_request);
                settings.insert(settings.begin(), origin);
                Phrases headers = describeChanges(headersAfterMove(build), m_files);
                consider({std::move(build), std::move(settings), std::move(headers)});
            });
        }
    }

    std::string describeOrigin(const fs::path& original) const {
        const fs::path path = m_request.sourcePath;
        std::error_code ignored;
        const char* relation = fs::exists(original, ignored) ? "is a copy of" : "was moved from";
        if (fs::equivalent(original, path, ignored))
            relation = "is another name for";
        const fs::path shown = original.parent_path() == path.parent_path() ? original.filename() : original;
        return fmt::format("{} {} {}", path.filename().string(), relation, shown.string());
    }

    /// A header that lay beside the original is compared with the one beside the copy, where there is one.
    std::vector<Dependency> headersAfterMove(const BuildInputs& original) {
        std::vector<Dependency> headers = original.headers;
        const fs::path from = fs::path(original.sourcePath).parent_path();
        const fs::path to = fs::path(m_request.sourcePath).parent_path();
        for (Dependency& header : headers) {
            const std::string beside = to / fs::path(header.path).lexically_relative(from);
            if (!m_files.observe(beside).isAbsent())
                header.path = beside;
        }
        return headers;
    }

    /// The history holds only the user's headers. The entry also knows the toolkit's, and where none was found, so
    /// reading it can only add differences.
    Candidate& nearest() {
        for (std::size_t read = 1;; ++read) {
            Candidate& candidate = *std::min_element(m_candidates.begin(), m_candidates.end(), isNearer);
            // Another compiler has other headers, and another path looks in other places.
            if (candidate.hasAllHeaders || !candidate.isPresent || candidate.inputs.compiler != m_request.compiler ||
                candidate.inputs.sourcePath != m_request.sourcePath)
                return candidate;
            candidate.hasAllHeaders = true;
            try {
                const EntryHead head = readEntry(m_history.entryFileOf(candidate.inputs)).head;
                std::vector<Dependency> dependencies = head.dependencies;
                std::erase_if(dependencies, [&](const Dependency& each) { return each.path == m_request.sourcePath; });
                candidate.headers = describeChanges(dependencies, m_files);
            } catch (const Error&) {
                return candidate;
            }
            if (read == mostEntriesRead)
                return candidate;
        }
    }

    std::string describeTwin(const Candidate& twin) const {
        if (twin.inputs.keyHash != m_request.keyHash)
            return "the toolkit's include folders changed";
        if (twin.isPresent)
            return "another process was storing the same build";
        const std::string id = EntryName::parse(twin.inputs.entryFileName).value_or(EntryName()).id;
        switch (removalOf(m_root, id, twin.inputs.builtAt)) {
        case RemovalCause::Evicted:
            return "the entry was evicted to keep the cache within its budget";
        case RemovalCause::Purged:
            return "the entry was purged";
        case RemovalCause::Unknown:
            break;
        }
        return "the entry was evicted or purged";
    }

    Phrases describe(const Candidate& candidate) const {
        if (candidate.distance() == 0)
            return {describeTwin(candidate)};
        constexpr std::size_t mostHeadersNamed = 5;
        Phrases phrases = candidate.settings;
        const std::size_t named = std::min(candidate.headers.size(), mostHeadersNamed);
        std::copy_n(candidate.headers.begin(), named, std::back_inserter(phrases));
        if (named < candidate.headers.size())
            phrases.push_back(counted(candidate.headers.size() - named, "more header") + " changed");
        return phrases;
    }

    const fs::path& m_root;
    BuildHistory m_history;
    const BuildInputs& m_request;
    SourceFiles& m_files;
    std::deque<Candidate> m_candidates; ///< The nearest first, until entries are read.
};

} // namespace

std::vector<std::string> explainMiss(const fs::path& cacheRoot, const BuildInputs& request, SourceFiles& files) {
    return Explanation(cacheRoot, request, files).find();
}

} // namespace kp
