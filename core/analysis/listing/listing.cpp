#include "core/analysis/listing/listing.h"

#include "core/analysis/listing/listing_builder.h"
#include "core/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

/// Takes the first word off the text.
std::string_view takeWord(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
    text = trim(text.substr(word.size()));
    return word;
}

} // namespace

std::string Listing::text() const {
    std::string all;
    for (const ListingLine& line : lines)
        all.append(line.text).push_back('\n');
    return all;
}

std::size_t Listing::instructionCount() const {
    return static_cast<std::size_t>(std::count_if(
        lines.begin(), lines.end(), [](const ListingLine& line) { return line.kind == LineKind::Instruction; }));
}

const ListingPart* Listing::find(std::string_view symbol) const {
    const auto found =
        std::find_if(parts.begin(), parts.end(), [&](const ListingPart& part) { return part.symbol == symbol; });
    return found != parts.end() && !symbol.empty() ? &*found : nullptr;
}

Listing listingOfKernel(const Listing& module, std::string_view symbol) {
    Listing listing{.language = module.language, .files = module.files, .frames = module.frames};
    std::unordered_map<std::string_view, const ListingPart*> unreached;
    for (const ListingPart& part : module.parts) {
        if (!part.symbol.empty())
            unreached.emplace(part.symbol, &part);
    }
    std::vector<const ListingPart*> reached;
    const auto reach = [&](std::string_view name) {
        if (const auto node = unreached.extract(name))
            reached.push_back(node.mapped());
    };
    reach(symbol);
    for (std::size_t done = 0; done < reached.size();) {
        const ListingPart& part = *reached[done++];
        std::for_each(part.uses.begin(), part.uses.end(), reach);
    }
    std::stable_partition(reached.begin(), reached.end(), [](const ListingPart* part) { return part->isFunction; });
    for (const ListingPart* part : reached) {
        const auto lines = std::span(module.lines).subspan(part->first, part->end - part->first);
        appendPart(listing, *part, {lines.begin(), lines.end()});
    }
    return listing;
}

InstructionText splitInstruction(std::string_view line) {
    line = trim(line);
    if (line.starts_with('{')) // PTX's scope, or the first of a pair that an old GPU issues together.
        line = trim(line.substr(1));
    InstructionText pieces;
    if (line.starts_with('@'))
        pieces.guard = takeWord(line);
    pieces.opcode = takeWord(line);
    pieces.operands = line;
    return pieces;
}

} // namespace kp
