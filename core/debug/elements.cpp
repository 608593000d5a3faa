// How a Debugger reads the name of an element.

#include "core/base/text.h"
#include "core/debug/debugger.h"
#include <numeric>

namespace kp::debug {

namespace {

/// "c[3, 17].re" or "tile[3][4]".
struct ElementText {
    std::string name;
    std::vector<std::string> indices;
    std::string field;

    explicit ElementText(std::string_view text) {
        const std::string whole = replaceAll(withoutSpaces(text), "][", ",");
        const std::size_t open = std::min(whole.find('['), whole.size());
        name = whole.substr(0, open);
        std::size_t close = open;
        for (int depth = 0;
             close < whole.size() && (depth += whole[close] == '[' ? 1 : (whole[close] == ']' ? -1 : 0)) > 0;)
            ++close;
        if (name.empty() ||
            (open < whole.size() && (close == whole.size() || (close + 1 < whole.size() && whole[close + 1] != '.'))))
            throw badInput("Write an element as out[57] or c[3, 17], not as {}.", quote(text));
        for (const std::string_view index : open < close
                                                ? splitList(std::string_view(whole).substr(open + 1, close - open - 1))
                                                : std::vector<std::string_view>())
            indices.emplace_back(index);
        field = whole.substr(std::min(close + 2, whole.size()));
    }

    /// One index may count through all axes.
    std::uint64_t indexIn(std::span<const std::uint64_t> shape, const NameLookup& lookup) const {
        const std::uint64_t count = std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
        if (indices.size() != shape.size() && indices.size() != 1 && (count != 1 || !indices.empty()))
            throw badInput("{} has the shape ({}). Give an index for each axis, or one that counts through all.", name,
                           fmt::join(shape, ", "));
        std::uint64_t flat = 0;
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            const std::uint64_t size = indices.size() == 1 ? count : shape[axis];
            const Number number = Expression(indices[axis]).evaluate(lookup);
            const std::optional<Int128> index = number.toWhole();
            if (!index || *index < 0 || *index >= size)
                throw badInput("The index {} is outside {}, which runs from 0 to {}.", number.toString(), name,
                               size - 1);
            flat = flat * size + static_cast<std::uint64_t>(*index);
        }
        return flat;
    }
};

} // namespace

Debugger::Element Debugger::parseElement(std::string_view text) const {
    const ElementText parts(text);
    const std::size_t buffer = findBuffer(buffers(), parts.name);
    const BufferSpec& spec = buffers()[buffer];
    Element element{buffer, parts.indexIn(spec.shape, [&](const std::string& name) {
                        return hasPlace() ? state().lookUp(name) : std::nullopt;
                    })};
    if (parts.field.empty())
        return element;
    const auto lane = std::ranges::find(spec.element.lanes, parts.field, &Lane::name);
    if (lane == spec.element.lanes.end())
        throw badInput("An element of {} has no number {}.", parts.name, quote(parts.field));
    element.part = lane - spec.element.lanes.begin();
    return element;
}

Watchpoint Debugger::parseWatchpoint(std::string_view text) const {
    const ElementText parts(text);
    for (const SharedView& array : sharedViewsOf(state())) {
        if (array.name == parts.name) {
            const std::uint64_t cell =
                parts.indexIn(array.shape, [&](const std::string& name) { return state().lookUp(name); });
            return {array.nameOf(cell), array.spotOf(cell)};
        }
    }
    const Element element = parseElement(text);
    return {buffers()[element.buffer].placeOf(element.index, element.part.value_or(0)),
            spotOf(element, m_trace->launch)};
}

} // namespace kp::debug
