#include "core/cache/foreign/entry_files.h"

#include "core/base/error.h"

#include <algorithm>

namespace kp::foreign {

std::span<const std::string> EntryFolder::namesStartingWith(std::string_view prefix) const {
    const std::scoped_lock lock(m_mutex);
    if (!m_names) {
        std::vector<std::string> names;
        for (FolderChild& child : m_folder.reopen().list())
            names.push_back(std::move(child.name));
        std::sort(names.begin(), names.end());
        m_names = std::move(names);
    }
    const auto first = std::lower_bound(m_names->begin(), m_names->end(), prefix);
    return {first, std::partition_point(first, m_names->end(),
                                        [&](const std::string& name) { return name.starts_with(prefix); })};
}

EntryFiles::EntryFiles(const EntryFolder& parent, const FolderChild& child) : m_parent(parent), m_child(child) {
    if (child.isFolder())
        m_ownFolder = parent.folder().openChild(child.name);
    if (m_ownFolder) {
        m_children = m_ownFolder->list();
        m_files.reserve(m_children.size());
        std::sort(m_children.begin(), m_children.end(),
                  [](const FolderChild& left, const FolderChild& right) { return left.name < right.name; });
    }
}

bool EntryFiles::addIn(const Folder& folder, const std::string& name) {
    const auto status = folder.statusOf(name);
    if (!status || status->kind != NodeKind::File)
        return false;
    m_files.push_back({&folder, name, *status});
    return true;
}

bool EntryFiles::add(const std::string& name) {
    if (!m_child.isFolder())
        return addIn(m_parent.folder(), name);
    const auto child = std::partition_point(m_children.begin(), m_children.end(),
                                            [&](const FolderChild& each) { return each.name < name; });
    return m_ownFolder && child != m_children.end() && child->name == name && addIn(*m_ownFolder, name);
}

bool EntryFiles::addFrom(const std::string& folder, const std::string& name) {
    if (!m_otherFolder)
        m_otherFolder = m_parent.cache().openChild(folder);
    return m_otherFolder && addIn(*m_otherFolder, name);
}

const EntryFile* EntryFiles::find(std::string_view name) const {
    const auto file =
        std::find_if(m_files.begin(), m_files.end(), [&](const EntryFile& each) { return each.name == name; });
    return file == m_files.end() ? nullptr : &*file;
}

const EntryFile& EntryFiles::mainFile() const {
    if (const EntryFile* file = find(name()))
        return *file;
    throw badInput("{} is missing.", name());
}

std::uint64_t EntryFiles::bytes() const {
    std::uint64_t total = 0;
    for (const EntryFile& file : m_files)
        total += file.status.bytes;
    return total;
}

std::int64_t EntryFiles::modifiedAt() const {
    std::int64_t latest = m_files.empty() && m_ownFolder ? m_ownFolder->status().modifiedAt : 0;
    for (const EntryFile& file : m_files)
        latest = std::max(latest, file.status.modifiedAt);
    return latest;
}

std::uint64_t EntryFiles::stamp() const {
    std::uint64_t stamp = 0;
    for (const EntryFile& file : m_files)
        stamp = mixStamp(stamp, file.status.stamp);
    return stamp;
}

} // namespace kp::foreign
