#include "core/source/scan/launch_sites.h"

#include "core/expr/simplification.h"
#include "core/source/scan/host_formulas.h"

#include <fmt/format.h>

namespace kp::scan {
namespace {

constexpr ArithmeticType sideType{.bytes = 4, .isUnsigned = true};
constexpr ArithmeticType sizeType{.bytes = 8};

/// The parentheses of the call that has the lexeme among its arguments, past any cast round it.
Index callAround(const HostScope& scope, Index at) {
    Index opening = scope.enclosing(at);
    for (int casts = 0; casts < 2 && !scope.code().isName(opening - 1); ++casts)
        opening = scope.enclosing(opening);
    return opening;
}

class SiteReader {
public:
    SiteReader(const HostScope& scope, const FramePointer& launch)
        : m_scope(scope), m_code(scope.code()), m_launch(launch), m_call(*launch->call), m_values(scope),
          m_formulas(scope) {}

    /// Each formula may use only the names of the stages before its own, so that none depends on itself.
    LaunchSite read() {
        LaunchSite site{.arguments = std::vector<SiteArgument>(m_call.arguments->size())};
        nameTemplateArguments();
        const std::vector<std::size_t> copiesOfSides = readNumbers(site.arguments);
        site.blockSides = readSides(m_call.configuration[1], "blockDim");
        for (const std::size_t index : copiesOfSides)
            site.arguments[index].number = m_formulas.formulaOf(argument(index), std::nullopt);
        site.gridSides = readSides(m_call.configuration[0], "gridDim");
        site.shared = m_call.configuration.size() > 2
                          ? m_formulas.formulaOf({m_call.configuration[2], m_launch->caller}, sizeType)
                          : SiteFormula{"0", true};
        std::map<Index, std::size_t> firstInto;
        for (std::size_t index = 0; index < site.arguments.size(); ++index) {
            const auto allocation = readPointer(argument(index), site.arguments[index]);
            if (allocation && !firstInto.try_emplace(*allocation, index).second)
                site.arguments[index].sameAs = firstInto[*allocation];
        }
        return site;
    }

    /// The threads, and then the sum of the arguments. What is unknown counts as just more than the least.
    std::pair<double, double> weigh() {
        const auto weightOf = [&](const Operand& operand) {
            const auto value = constantValueOf(m_formulas.formulaOf(operand, std::nullopt).text);
            return value ? value->toDouble() : 2;
        };
        std::pair<double, double> weight{1, 0};
        for (std::size_t side = 0; side < 6; ++side)
            weight.first *= weightOf({m_call.configuration[side / 3], m_launch->caller, side % 3});
        for (std::size_t index = 0; index < m_call.arguments->size(); ++index)
            weight.second += weightOf(argument(index));
        return weight;
    }

private:
    Operand argument(std::size_t index) const { return {m_call.arguments->at(index), m_launch->caller}; }

    void nameTemplateArguments() {
        const std::vector<TemplateParameter> parameters = templateParametersOf(m_code, *m_launch->declaration);
        const std::vector<Range> given = m_call.templateArguments.value_or(std::vector<Range>());
        std::vector<HostFormulas::Named> names;
        for (std::size_t index = 0; index < std::min(parameters.size(), given.size()); ++index) {
            if (!parameters[index].isPack)
                names.push_back({std::string(parameters[index].name), {given[index], m_launch->caller}});
        }
        m_formulas.addNames(std::move(names));
    }

    /// Gives the arguments such as `block.x`, which follow the block and not the other way round.
    std::vector<std::size_t> readNumbers(std::span<SiteArgument> arguments) {
        const std::vector<Range> parameters = m_code.split(m_launch->declaration->parameters);
        std::vector<std::string> names(arguments.size());
        std::vector<std::optional<ArithmeticType>> types(arguments.size());
        std::vector<HostFormulas::Named> integers;
        std::vector<std::size_t> copiesOfSides;
        for (std::size_t index = 0; index < std::min(parameters.size(), arguments.size()); ++index) {
            const std::vector<Declarator> declared = readDeclarators(m_code, parameters[index]);
            if (declared.empty() || declared[0].pointers + declared[0].extents > 0)
                continue;
            names[index] = m_code.text(declared[0].nameAt);
            types[index] = m_formulas.arithmeticType({declared[0].type, m_launch});
            if (m_values.plain(argument(index)).axis)
                copiesOfSides.push_back(index);
            else if (types[index] && !types[index]->isReal && types[index]->bytes >= 4)
                integers.push_back({names[index], argument(index)});
        }
        m_formulas.addNames(std::move(integers));
        for (std::size_t index = 0; index < arguments.size(); ++index)
            arguments[index].number = m_formulas.formulaOf(argument(index), types[index], names[index]);
        return copiesOfSides;
    }

    std::array<SiteFormula, 3> readSides(Range extent, std::string_view name) {
        std::array<SiteFormula, 3> sides;
        std::vector<HostFormulas::Named> names;
        for (std::size_t axis = 0; axis < sides.size(); ++axis) {
            names.push_back({fmt::format("{}.{}", name, "xyz"[axis]), {extent, m_launch->caller, axis}});
            sides.at(axis) = m_formulas.formulaOf(names.back().operand, sideType);
        }
        m_formulas.addNames(std::move(names), true);
        return sides;
    }

    /// Takes `p + i` or `&p[i]` apart. The offset is empty for anything else.
    std::pair<Range, Range> splitOffset(Range range) const {
        if (m_code.text(range.begin) == "&" && m_code.text(range.begin + 2) == "[" &&
            m_code.after(range.begin + 2) == range.end)
            return {{range.begin + 1, range.begin + 2}, m_code.inside(range.begin + 2)};
        for (Index at = m_code.after(range.begin); at < range.end; at = m_code.after(at)) {
            if (isAmong(m_code.text(at), {"+", "-"}))
                return {{range.begin, at}, {at, range.end}};
        }
        return {range, {}};
    }

    /// Follows a pointer back to its allocation, and gives the place of that.
    std::optional<Index> readPointer(Operand pointer, SiteArgument& result) {
        constexpr int mostSteps = 24;
        SiteArgument found{.number = result.number, .isFilled = false};
        bool isCertain = true;
        bool isCast = false; // An offset within a cast counts elements of another type.
        for (int step = 0; step < mostSteps; ++step) {
            pointer = m_values.plain(std::move(pointer));
            const auto [base, offset] = splitOffset(pointer.range);
            const Index operand = m_code.text(base.begin).ends_with("_cast") ? m_code.afterQualifiedName(base.begin)
                                                                             : m_code.after(base.begin);
            if (!offset.empty()) {
                const SiteFormula added = m_formulas.formulaOf({offset, pointer.frame}, sizeType);
                if (added.text.empty() || isCast || !found.offset.empty())
                    return std::nullopt;
                found.offset = added.text == "0" ? "" : added.text;
                isCertain = isCertain && added.isCertain;
                pointer.range = base;
            } else if (operand < base.end && (m_code.text(operand - 1) == ")" || m_code.text(operand - 1) == ">")) {
                isCast = true;
                pointer.range.begin = operand;
            } else {
                const auto definition = m_values.definitionOf(pointer);
                if (!definition || !definition->variable || definition->variable->declarator.pointers == 0)
                    return std::nullopt;
                const Variable& variable = *definition->variable;
                if (const auto allocation = readUses(variable, base.begin, found)) {
                    found.bytes.isCertain = found.bytes.isCertain && isCertain && definition->changesBefore == 1;
                    result = std::move(found);
                    return allocation;
                }
                if (!definition->source)
                    return std::nullopt;
                isCertain = isCertain && definition->isCertain;
                found.isFilled = found.isFilled || !variable.isParameter; // Perhaps under its other name.
                pointer = *definition->source;
            }
        }
        return std::nullopt;
    }

    /// Notes what is done with a pointer before a use, and gives the place of its last allocation.
    std::optional<Index> readUses(const Variable& variable, Index usedAt, SiteArgument& found) {
        const Range before{variable.reach.begin, variable.isLocal ? usedAt : variable.reach.end};
        std::optional<Index> allocation;
        for (const Index at : m_scope.occurrences(m_code.text(usedAt), before)) {
            const Index opening = callAround(m_scope, at);
            const std::string_view callee = m_code.text(opening - 1);
            const bool allocates = isAmong(
                callee, {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync", "cudaMallocHost", "cudaHostAlloc"});
            const auto arguments = (allocates || callee.starts_with("cudaMemset")) && !m_code.isMember(at)
                                       ? m_code.split(m_code.inside(opening))
                                       : std::vector<Range>();
            if (arguments.size() > 1 && allocates && m_code.text(at - 1) == "&") {
                allocation = at;
                const FramePointer frame = variable.isLocal ? variable.frame : m_scope.framesAt(at).front();
                found.bytes = m_formulas.formulaOf({arguments[1], frame}, sizeType);
            } else if (arguments.size() > 1 && m_code.spell(arguments[1]) == "0") {
                found.isCleared = true;
            } else {
                found.isFilled = true;
            }
        }
        return allocation;
    }

    const HostScope& m_scope;
    const Code& m_code;
    const FramePointer& m_launch;
    const Call& m_call;
    HostValues m_values;
    HostFormulas m_formulas;
};

bool isWrittenAt(const HostScope& scope, Index at) {
    const Code& code = scope.code();
    const Index opening = callAround(scope, at);
    const std::string_view callee = code.text(opening - 1);
    if (callee == "cudaGetSymbolAddress" ||
        (at <= opening + 2 && (contains(callee, "ToSymbol") || isAmong(callee, {"memcpy", "memset", "cudaMemcpy"}))))
        return true;
    Index end = at + 1;
    while ((code.text(end) == "[" || code.text(end) == ".") && scope.spend())
        end = code.text(end) == "[" ? code.after(end) : end + 2;
    return code.text(end) == "=" || (code.text(at - 1) == "&" && callee.starts_with("cudaMalloc"));
}

} // namespace

const FramePointer& mainLaunchAmong(const HostScope& scope, std::span<const FramePointer> launches) {
    std::vector<std::pair<double, double>> weights;
    for (const FramePointer& launch : launches)
        weights.push_back(launches.size() > 1 ? SiteReader(scope, launch).weigh() : std::pair<double, double>());
    return launches[std::ranges::max_element(weights) - weights.begin()];
}

bool isInBranch(const HostScope& scope, const FramePointer& launch) {
    const Code& code = scope.code();
    for (Index at = launch->call->nameAt; scope.spend(); at = scope.enclosing(at)) {
        Index start = at;
        while (start > 0 && !isAmong(code.text(start - 1), {";", "{", "}", "("}) && scope.spend()) {
            start = code.before(start);
            if (isAmong(code.text(start), {"if", "else", "switch"}))
                return true;
        }
        if (scope.enclosing(at) == at)
            break;
    }
    return false;
}

void distrust(LaunchSite& site) {
    for (std::array<SiteFormula, 3>* sides : {&site.gridSides, &site.blockSides}) {
        for (SiteFormula& side : *sides)
            side.isCertain = false;
    }
}

LaunchSite readLaunchSite(const HostScope& scope, const FramePointer& launch) {
    return SiteReader(scope, launch).read();
}

std::vector<std::string> findVariablesSetByHost(const HostScope& scope) {
    const Declarations& declarations = scope.declarations();
    const auto isSetByHost = [&](Index at) {
        const auto user = declarations.around(at);
        return user && declarations[*user].isFunction() && declarations[*user].space <= Space::Host &&
               !scope.code().isMember(at) && isWrittenAt(scope, at) && !scope.isLocal(at, declarations[*user]);
    };
    std::vector<std::string> names;
    for (const Declaration& variable : declarations.all()) {
        if (variable.kind != DeclarationKind::Variable || variable.space != Space::Device)
            continue;
        for (const std::string_view name : variable.names) {
            if (std::ranges::any_of(scope.occurrences(name, {variable.range.end, scope.code().size()}), isSetByHost))
                names.emplace_back(name);
        }
    }
    return names;
}

} // namespace kp::scan
