#include "core/analysis/listing/listing_builder.h"

#include "core/binary/demangle.h"

#include <algorithm>
#include <climits>

namespace kp {

void appendPart(Listing& listing, ListingPart part, std::vector<ListingLine> lines) {
    if (!listing.parts.empty()) {
        const ListingPart& last = listing.parts.back();
        if (part.isFunction || last.isFunction || part.symbol.empty() != last.symbol.empty())
            listing.lines.emplace_back();
    }
    part.first = listing.lines.size();
    std::move(lines.begin(), lines.end(), std::back_inserter(listing.lines));
    part.end = listing.lines.size();
    listing.parts.push_back(std::move(part));
}

std::uint32_t ListingBuilder::file(std::string_view key) {
    const auto [entry, isNew] =
        m_files.try_emplace(std::string(key), static_cast<std::uint32_t>(m_listing.files.size()));
    if (isNew)
        m_listing.files.emplace_back(key);
    return entry->second;
}

void ListingBuilder::nameFile(std::string_view key, std::string name) {
    const std::uint32_t index = file(key);
    m_listing.files[index] = std::move(name);
}

std::uint32_t ListingBuilder::frame(std::uint32_t file, std::uint64_t line, std::uint32_t caller) {
    const int number = line < INT_MAX ? static_cast<int>(line) : 0;
    const SourceFrame& outer = m_listing.frames[caller];
    if (number == 0 || (outer.file == file && outer.line == number))
        return caller;
    const auto [entry, isNew] =
        m_frames.try_emplace({file, number, caller}, static_cast<std::uint32_t>(m_listing.frames.size()));
    if (isNew)
        m_listing.frames.push_back({file, number, caller});
    return entry->second;
}

void ListingBuilder::add(Draft draft) {
    if (draft.lines.empty())
        return;
    if (const std::string name = draft.isFunction ? demangle(std::string(draft.symbol)) : "";
        !name.empty() && name != draft.symbol)
        draft.lines.insert(draft.lines.begin(), {.text = "// " + name});
    m_drafts.push_back(std::move(draft));
}

Listing ListingBuilder::finish() {
    std::unordered_set<std::string_view> symbols;
    std::unordered_set<std::string_view> functions;
    for (const Draft& draft : m_drafts) {
        symbols.insert(draft.symbol);
        if (draft.isFunction && !draft.symbol.empty())
            functions.insert(draft.symbol);
    }
    for (Draft& draft : m_drafts) {
        if (!draft.isFunction && functions.contains(draft.symbol))
            continue;
        ListingPart part{.symbol = std::string(draft.symbol), .isFunction = draft.isFunction};
        for (const std::string_view name : draft.names) {
            if (name != draft.symbol && symbols.contains(name))
                part.uses.emplace_back(name);
        }
        std::sort(part.uses.begin(), part.uses.end());
        appendPart(m_listing, std::move(part), std::move(draft.lines));
    }
    return std::move(m_listing);
}

} // namespace kp
