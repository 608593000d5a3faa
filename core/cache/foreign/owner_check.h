#pragma once

#include "core/cache/foreign/reader.h"

#include <bitset>

namespace kp::foreign {

class ToolSet {
public:
    void add(Tool tool) { m_bits.set(static_cast<std::size_t>(tool)); }
    void add(const ToolSet& tools) { m_bits |= tools.m_bits; }
    bool has(Tool tool) const { return m_bits.test(static_cast<std::size_t>(tool)); }

private:
    std::bitset<enumNames(Tool{}).size()> m_bits;
};

/// The tool that the root names, and those whose own place it is.
ToolSet toolsNamedBy(const CacheRoot& root);

/// Decides whose cache a folder is. Scanning and purging both ask here, so what is shown as purgeable is what can go.
class OwnerCheck {
public:
    /// `named` are the tools whose cache it is said to be.
    OwnerCheck(const Folder& folder, ToolSet named, ReadContext& context)
        : m_folder(folder), m_named(named), m_context(context) {}

    const Folder& folder() const { return m_folder; }
    bool isNamed(const Reader& reader) const { return m_named.has(reader.traits.tool); }

    /// It is named, or an entry's contents prove it. Files that only have fitting names then count as damaged entries.
    bool holdsEntriesOf(const Reader& reader);
    /// It holds them, and is not a folder with another purpose that happens to.
    bool isCacheOf(const Reader& reader);
    /// It is the folder that the tool keeps its cache in, as ~/.triton is.
    bool isParentFor(const Reader& reader);

private:
    enum Question { HoldsEntries, IsCache, IsParent, QuestionCount };

    template <typename Decide>
    bool answer(Question question, const Reader& reader, Decide decide);
    const std::vector<FolderChild>& sample();
    bool findProof(const Reader& reader, const Folder& folder, Subpath subpath, int& effortLeft);
    bool isHomeOrSourceTree();
    bool isMostlyOwnedBy(const Reader& reader);

    const Folder& m_folder;
    ToolSet m_named;
    ReadContext& m_context;
    std::optional<std::vector<FolderChild>> m_sample;
    std::array<ToolSet, QuestionCount> m_asked;
    std::array<ToolSet, QuestionCount> m_affirmed;
};

} // namespace kp::foreign
