#pragma once

#include "core/analysis/listing/listing.h"

#include <map>
#include <unordered_set>

namespace kp {

/// Sets the part's range, and an empty line between it and a neighbour where either is a function.
void appendPart(Listing& listing, ListingPart part, std::vector<ListingLine> lines);

/// What the readers of PTX and of SASS share. The names that it is given must outlive it.
class ListingBuilder {
public:
    struct Draft {
        std::string_view symbol;
        bool isFunction = false;
        std::vector<ListingLine> lines;
        std::unordered_set<std::string_view> names; ///< Whatever in it could be a symbol.
    };

    explicit ListingBuilder(AssemblyLanguage language) : m_listing{.language = language} {}

    /// `key` is whatever the text calls the file, and is its name until nameFile() gives another.
    std::uint32_t file(std::string_view key);
    void nameFile(std::string_view key, std::string name);
    /// The caller itself where the line is 0, or is the caller's own.
    std::uint32_t frame(std::uint32_t file, std::uint64_t line, std::uint32_t caller);

    /// A function is headed by its name in C++. It takes the place of any declaration of it.
    void add(Draft draft);
    Listing finish();

private:
    Listing m_listing;
    std::map<std::string, std::uint32_t> m_files;
    std::map<std::tuple<std::uint32_t, int, std::uint32_t>, std::uint32_t> m_frames;
    std::vector<Draft> m_drafts;
};

} // namespace kp
