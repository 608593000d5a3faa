#include "ui/playground/assembly/shown_listing.h"

#include "core/base/text.h"
#include "ui/kit/code/assembly_lexer.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/source_lines.h"

#include <QObject>

namespace kp::ui {
namespace {

std::vector<ShownListing::Slice> slicesOf(const Listing& listing) {
    constexpr std::size_t sliceBytes = 128U << 10U;
    constexpr std::size_t longestLine = 1'000; // Scintilla lays out a whole line to draw any of it.
    std::vector<ShownListing::Slice> slices(1);
    for (const ListingLine& line : listing.lines) {
        if (slices.back().text.size() >= sliceBytes)
            slices.emplace_back();
        std::string text = line.text.substr(0, longestLine);
        if (line.text.size() > longestLine)
            text += " …";
        std::replace_if(
            text.begin(), text.end(), [](char each) { return each == '\r' || each == '\n'; }, ' ');
        ShownListing::Slice& slice = slices.back();
        slice.text.append(text).push_back('\n');
        AssemblyLexer::styleLine(text, slice.styles);
        slice.styles.push_back(AssemblyLexer::Plain);
    }
    return slices;
}

std::vector<int> changeStartsOf(const ListingDiff& diff) {
    std::vector<int> starts;
    bool isInRun = false;
    for (int line = 0; line < std::ssize(diff.changes); ++line) {
        const bool isLast = line + 1 == std::ssize(diff.changes);
        const bool isMarked = diff.changes[line] != LineChange::None || diff.removals.contains(line) ||
                              (isLast && diff.removals.contains(line + 1));
        if (isMarked && !isInRun)
            starts.push_back(line);
        isInRun = diff.changes[line] != LineChange::None;
    }
    return starts;
}

QString quoted(const ListingLine& line) {
    constexpr qsizetype longest = 100;
    return "    " + cutShort(toQt(line.text).simplified(), longest);
}

QStringList originOf(const std::vector<FileLine>& chain) {
    constexpr std::size_t outermostShown = 4;
    QStringList notes;
    for (std::size_t depth = 0; depth < chain.size(); ++depth) {
        const QString place = placeText({chain[depth].file, chain[depth].line});
        if (depth == 0)
            notes << QObject::tr("From %1").arg(place);
        else if (chain.size() - depth <= outermostShown)
            notes << QObject::tr("    inlined at %1").arg(place);
        else if (depth == 1)
            notes << "    …";
    }
    return notes;
}

QStringList removalOf(const QString& heading, const Listing& former, const std::vector<int>& lines) {
    constexpr std::size_t mostShown = 12;
    QStringList notes{heading};
    for (const int line : std::span(lines).first(std::min(mostShown, lines.size())))
        notes << quoted(former.lines[line]);
    if (lines.size() > mostShown)
        notes << QObject::tr("    and %1 more").arg(toQt(groupDigits(lines.size() - mostShown)));
    return notes;
}

} // namespace

ShownListing::ShownListing(ListingRequest wanted, ComparedListing compared, const ShownListing* replaced,
                           const std::stop_token& stop)
    : request(std::move(wanted)), listing(std::move(compared.listing)), former(std::move(compared.former)),
      diff(std::move(compared.diff)), links(listing, *request.build), slices(slicesOf(*listing)),
      changeStarts(changeStartsOf(diff)), instructionCount(listing->instructionCount()) {
    if (replaced == nullptr)
        return;
    const Listing& shown = *replaced->listing;
    const bool isFormer =
        former && replaced->request.build->id == request.baseline->id && replaced->request.symbol == request.symbol;
    movedLines = isFormer && former->lines.size() == shown.lines.size()
                     ? followLines(shown, diff)
                     : followLines(shown, diffListings(shown, *listing, stop));
}

std::uint32_t ShownListing::frameAt(int line) const {
    return line >= 0 && line < lineCount() ? listing->lines[line].frame : 0;
}

LineChange ShownListing::changeAt(int line) const {
    return line >= 0 && line < std::ssize(diff.changes) ? diff.changes[line] : LineChange::None;
}

int ShownListing::follow(int replacedLine) const {
    return movedLines.empty() ? 0 : movedLines[std::min<std::size_t>(replacedLine, movedLines.size() - 1)];
}

QString ShownListing::notesOn(int line) const {
    QStringList notes = originOf(links.chainOf(frameAt(line)));
    if (changeAt(line) == LineChange::Added)
        notes << QObject::tr("Added");
    else if (changeAt(line) == LineChange::Changed)
        notes << QObject::tr("Changed from") << quoted(former->lines[diff.formerLines[line]]);
    if (const auto above = diff.removals.find(line); above != diff.removals.end())
        notes << removalOf(QObject::tr("Removed above"), *former, above->second);
    if (const auto below = diff.removals.find(line + 1); below != diff.removals.end())
        notes << removalOf(QObject::tr("Removed below"), *former, below->second);
    return notes.join('\n');
}

} // namespace kp::ui
