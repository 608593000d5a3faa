#include "core/cache/foreign/located_entry.h"

namespace kp::foreign {

LocatedEntry::LocatedEntry(const Folder& root, const CacheItem& item) : m_reader(readerOf(item.tool)), m_path{&root} {
    std::string_view rest = item.relativePath;
    for (auto slash = rest.find('/'); slash != std::string_view::npos; slash = rest.find('/')) {
        m_names.emplace_back(rest.substr(0, slash));
        rest.remove_prefix(slash + 1);
        auto folder = m_path.back()->openChild(m_names.back());
        if (!folder)
            return;
        m_path.push_back(&m_opened.emplace_back(std::move(*folder)));
    }
    m_child.name = rest;
    const auto status = m_path.back()->statusOf(m_child.name);
    if (!status)
        return;
    m_child.kind = status->kind;
    while (!fitsLayoutFrom(m_cacheDepth)) {
        if (++m_cacheDepth == m_path.size())
            return;
    }
    if (!m_reader.gather(m_entry.emplace(m_parent.emplace(cache(), *m_path.back()), m_child)))
        m_entry.reset();
}

bool LocatedEntry::fitsLayoutFrom(std::size_t depth) const {
    const Subpath subpath = Subpath(m_names).subspan(depth);
    for (std::size_t index = 0; index < subpath.size(); ++index) {
        if (m_reader.roleOf(*m_path[depth], subpath.first(index), {subpath[index], NodeKind::Folder}) !=
            Role::Subfolder)
            return false;
    }
    return m_reader.roleOf(*m_path[depth], subpath, m_child) == Role::Entry;
}

void LocatedEntry::removeEmptySubfolders() const {
    std::size_t depth = m_names.size();
    const std::size_t lastKept = m_cacheDepth + (m_reader.traits.removal == Removal::WholeCache ? 0 : 1);
    while (depth > lastKept && m_path[depth - 1]->removeFolderIfEmpty(m_names[depth - 1]))
        --depth;
}

} // namespace kp::foreign
