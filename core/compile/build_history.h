#pragma once

#include "core/cache/journal.h"
#include "core/compile/build_inputs.h"

namespace kp {

/// An index of what went into each entry, by the source's path and by its text. It also remembers the latest entries
/// that are gone. Only the reasons for a miss depend on it, so nothing here fails for the disk's sake.
///
/// Each of the two is spread over 256 journals. The journal `indexed` says how far the entries have been read into
/// them; without it, they are read again.
class BuildHistory {
public:
    using Visitor = std::function<void(BuildInputs)>;

    explicit BuildHistory(fs::path cacheRoot) : m_root(std::move(cacheRoot)) {}

    void add(const BuildInputs& inputs) const;

    /// Indexes some of the entries that are older than the index, or than damage to it. The work of one call is
    /// bounded, so a large cache takes many. Returns false where there was nothing to do.
    bool catchUp() const;

    /// In the order in which they were added, so an entry that was built twice can come twice. A file that is edited
    /// for long has thousands.
    void visitBuildsOf(const std::string& sourcePath, const Visitor& visit) const;
    /// The paths under which this text was built, the latest first.
    std::vector<std::string> pathsOf(const std::string& sourceHash, std::size_t most) const;

    fs::path entryFileOf(const BuildInputs& inputs) const;

private:
    Journal journalFor(std::string_view kind, std::string_view text) const;
    Journal progress() const;
    void read(const Journal& journal, std::string_view mentioning, const Visitor& visit) const;
    /// Gives the bytes that it read.
    std::uint64_t index(const fs::path& entryFile) const;
    void shorten(const Journal& journal) const;

    fs::path m_root;
};

} // namespace kp
