#include "ui/cache/snapshot.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"

#include <algorithm>

namespace kp::ui {
namespace {

/// Equal to the hash of item.path(), which is slow to make.
std::size_t pathHashOf(const CacheItem& item) {
    const std::string& folder = item.root->folder.native();
    return std::hash<std::string>()(folder + (folder.ends_with('/') ? "" : "/") + item.relativePath);
}

std::string searchTextOf(const CacheItem& item) {
    return foldCase(
        fmt::format("{}\n{}\n{}\n{}", nameOfItem(item), fileNameOf(item.sourceName), item.target, nameOf(item.tool)));
}

} // namespace

std::vector<Slot> CacheSnapshot::presentSlots() const {
    std::vector<Slot> present;
    present.reserve(facts.size());
    for (Slot slot = 0; slot < facts.size(); ++slot) {
        if (facts[slot].isPresent)
            present.push_back(slot);
    }
    return present;
}

Amount CacheSnapshot::amountIn(const fs::path& folder) const {
    const auto found = std::find_if(folders.begin(), folders.end(), [&](auto& each) { return each.first == folder; });
    return found == folders.end() ? Amount() : found->second;
}

std::vector<Slot> CacheSnapshot::extraCopiesAmong(std::span<const Slot> slots) const {
    std::vector<std::tuple<std::uint64_t, std::int64_t, Slot>> copies;
    copies.reserve(slots.size());
    for (const Slot slot : slots) {
        if (const std::uint64_t code = item(slot).codeHash; code != 0)
            copies.emplace_back(code, facts[slot].lastUsedAt, slot);
    }
    std::sort(copies.begin(), copies.end());
    std::vector<Slot> extras;
    for (std::size_t index = 0; index + 1 < copies.size(); ++index) {
        if (std::get<0>(copies[index]) == std::get<0>(copies[index + 1]))
            extras.push_back(std::get<2>(copies[index]));
    }
    return extras;
}

void SnapshotBuilder::apply(ScanChanges changes) {
    for (const fs::path& path : changes.gone) {
        const auto found = m_slotByPathHash.find(std::hash<std::string>()(path.native()));
        if (found != m_slotByPathHash.end())
            remove(found->second);
    }
    for (CacheItem& item : changes.items)
        add(std::move(item));
}

void SnapshotBuilder::beginRecount() {
    m_isUnconfirmed.assign(m_next.items.size(), true);
}

void SnapshotBuilder::endRecount() {
    for (Slot slot = 0; slot < m_isUnconfirmed.size(); ++slot) {
        if (m_isUnconfirmed[slot])
            remove(slot);
    }
    m_isUnconfirmed.clear();
}

std::shared_ptr<const CacheSnapshot> SnapshotBuilder::take() {
    m_hasNews = false;
    CacheSnapshot snapshot = m_next;
    const std::vector<Slot> present = snapshot.presentSlots();
    for (const Slot slot : present) {
        const ItemFacts& facts = snapshot.facts[slot];
        snapshot.all.add(facts.bytes);
        snapshot.folders[facts.folder].second.add(facts.bytes);
    }
    for (const Slot slot : snapshot.extraCopiesAmong(present))
        snapshot.extraCopies.add(snapshot.facts[slot].bytes);
    return shareLarge(std::move(snapshot));
}

void SnapshotBuilder::add(CacheItem item) {
    const auto [place, isNew] = m_slotByPathHash.try_emplace(pathHashOf(item), m_next.items.size());
    const Slot slot = place->second;
    if (isNew) {
        m_next.items.emplace_back();
        m_next.facts.emplace_back();
    }
    if (slot < m_isUnconfirmed.size())
        m_isUnconfirmed[slot] = false;
    const auto [target, isNewTarget] = m_targetIndices.try_emplace(item.target, m_next.targets.size());
    if (isNewTarget)
        m_next.targets.push_back(item.target);

    std::string_view searchText = m_next.facts[slot].searchText;
    if (const std::string text = searchTextOf(item); text != searchText) {
        auto* kept = static_cast<char*>(m_next.texts->allocate(text.size(), 1));
        searchText = {kept, text.copy(kept, text.size())};
    }
    m_next.facts[slot] = {.searchText = searchText,
                          .bytes = item.bytes,
                          .lastUsedAt = item.lastUsedAt,
                          .target = target->second,
                          .folder = folderIndexOf(item.root->folder),
                          .tool = static_cast<std::uint8_t>(item.tool),
                          .state = static_cast<std::uint8_t>(item.state),
                          .isPinned = item.isPinned,
                          .isPresent = true};
    m_next.items[slot] = std::make_shared<const CacheItem>(std::move(item));
    m_hasNews = true;
}

void SnapshotBuilder::remove(Slot slot) {
    if (m_next.items[slot] == nullptr)
        return;
    m_slotByPathHash.erase(pathHashOf(m_next.item(slot)));
    m_next.items[slot] = nullptr;
    m_next.facts[slot] = {};
    m_hasNews = true;
}

std::uint32_t SnapshotBuilder::folderIndexOf(const fs::path& folder) {
    auto& folders = m_next.folders;
    std::uint32_t index = 0;
    while (index < folders.size() && folders[index].first.native() != folder.native())
        ++index;
    if (index == folders.size())
        folders.emplace_back(folder, Amount());
    return index;
}

std::string_view fileNameOf(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string nameOfItem(const CacheItem& item) {
    if (!item.kernels.empty())
        return join(item.kernels, ", ");
    return std::string(fileNameOf(item.sourceName.empty() ? item.relativePath : item.sourceName));
}

std::string foldCase(std::string_view text) {
    const bool isAscii = std::all_of(text.begin(), text.end(), [](unsigned char each) { return each < 0x80; });
    return isAscii ? toLower(text) : toQt(text).toCaseFolded().toStdString();
}

} // namespace kp::ui
