#include "core/source/scan/host_scope.h"

#include "core/base/limits.h"

namespace kp::scan {
namespace {

constexpr std::size_t stepsPerLexeme = 8;
constexpr std::size_t stepsForAnyCode = 1'000'000;
constexpr int deepestCall = 6;

} // namespace

Call Call::readAt(const Code& code, Index nameAt) {
    Call call{nameAt};
    Index at = nameAt + 1;
    if (const auto end = code.afterAngles(at)) {
        call.templateArguments = code.split({at + 1, *end - 1});
        at = *end;
    }
    if (code.text(at) == "<<<" || (code.text(at) == "<<" && code.text(at + 1) == "<")) {
        constexpr int longest = 200;
        const Index start = at + (code.text(at) == "<<" ? 2 : 1);
        const auto closes = [&](Index end) {
            return code.text(end) == ">" && code.text(end + 1) == ">" && code.text(end + 2) == ">" &&
                   code.text(end + 3) == "(";
        };
        at = start;
        for (int steps = 0; steps < longest && !closes(at); ++steps)
            at = code.after(at);
        if (!closes(at))
            return call;
        call.configuration = code.split({start, at});
        at += 3;
    }
    if (code.text(at) == "(")
        call.arguments = code.split(code.inside(at));
    return call;
}

HostScope::HostScope(const Code& code, const Declarations& declarations)
    : m_code(code), m_declarations(declarations), m_enclosing(code.size()),
      m_allowance(stepsForAnyCode + stepsPerLexeme * code.size()) {
    m_occurrences.reserve(4 * declarations.all().size());
    std::vector<Index> open;
    for (Index at = 0; at < code.size(); ++at) {
        while (!open.empty() && code.after(open.back()) <= at)
            open.pop_back();
        m_enclosing[at] = open.empty() ? at : open.back();
        if (code.after(at) > at + 1)
            open.push_back(at);
        else if (code.isName(at))
            m_occurrences[code.text(at)].push_back(at);
    }
}

bool HostScope::spend(std::size_t steps) const {
    m_allowance -= std::min(steps, m_allowance);
    return m_allowance > 0;
}

std::span<const Index> HostScope::occurrences(std::string_view name, Range within) const {
    const auto found = m_occurrences.find(name);
    if (found == m_occurrences.end() || within.empty())
        return {};
    const std::vector<Index>& all = found->second;
    const std::span<const Index> some(std::lower_bound(all.begin(), all.end(), within.begin),
                                      std::lower_bound(all.begin(), all.end(), within.end));
    return spend(some.size()) ? some : std::span<const Index>();
}

/// Whether the name at `at`, in `user`, cannot mean this function, though it is spelled alike.
bool HostScope::isOfAnother(Index at, const Declaration& user, const Declaration& function) const {
    const bool isMember = function.parent || !function.qualifier.empty();
    if (!isMember && m_code.isMember(at))
        return true;
    if (function.isFunction() && function.space <= Space::Host && user.isKernel())
        return true;
    return !isMember && function.scope.empty() && m_code.text(at - 1) == "::" && m_code.isName(at - 2);
}

/// Of the class template that the function is a member of: each place that gives that its arguments.
std::vector<Call> HostScope::usesOfClass(const Declaration& function) const {
    const Declaration* type = function.parent && !function.isTemplate ? &m_declarations[*function.parent] : nullptr;
    const auto named = m_declarations.named(function.qualifier);
    if (type == nullptr && function.isTemplate && !named.empty())
        type = &m_declarations[named.front()];
    if (type == nullptr || !type->isTemplate || type->kind != DeclarationKind::Type)
        return {};
    std::vector<Call> uses = callsOf(*type);
    std::erase_if(uses, [&](const Call& use) {
        return !use.templateArguments || m_declarations[*m_declarations.around(use.nameAt)].qualifier == type->name();
    });
    for (Call& use : uses)
        use.arguments.reset();
    return uses;
}

std::vector<Call> HostScope::callsOf(const Declaration& function) const {
    std::vector<Call> calls;
    for (const Index at : occurrences(function.name(), {0, m_code.size()})) {
        const auto around = m_declarations.around(at);
        if (!around || function.range.contains(at))
            continue;
        const Declaration& user = m_declarations[*around];
        const bool isInstantiation = user.isInstance && user.body.empty() && !user.isKernel();
        if ((user.nameAt == at && !isInstantiation) || isOfAnother(at, user, function))
            continue;
        Call call = Call::readAt(m_code, at);
        if (!spend(m_code.after(at + 1) - at))
            break;
        if (user.nameAt == at)
            call.arguments.reset();
        if (call.templateArguments || call.arguments)
            calls.push_back(std::move(call));
    }
    return calls;
}

std::vector<FramePointer> HostScope::framesAt(Index at, int depth) const {
    const auto around = m_declarations.around(at);
    const Declaration* declaration = around ? &m_declarations[*around] : nullptr;
    std::vector<FramePointer> frames;
    const bool mayBeCalled = declaration != nullptr && declaration->isFunction() && depth < deepestCall;
    std::vector<Call> calls = mayBeCalled ? usesOfClass(*declaration) : std::vector<Call>();
    if (mayBeCalled && calls.empty() && !declaration->isImplied &&
        (declaration->isTemplate || !declaration->parameters.empty()))
        calls = callsOf(*declaration);
    for (const Call& call : calls) {
        if (frames.size() >= 2 * limits::instancesPerTemplate || !spend())
            break;
        for (FramePointer& caller : framesAt(call.nameAt, depth + 1))
            frames.push_back(std::make_shared<const Frame>(Frame{declaration, call, std::move(caller)}));
    }
    if (frames.empty())
        frames.push_back(std::make_shared<const Frame>(Frame{declaration}));
    return frames;
}

/// Of the statement in which the name at `at` is declared, if it is declared there.
std::optional<Declarator> HostScope::declaratorAt(Index at, Range body) const {
    const std::string_view previous = m_code.text(at - 1);
    if (!m_code.isName(at - 1) && !isAmong(previous, {"*", "&", "&&", ">", ","}))
        return std::nullopt;
    const Index bracket = m_enclosing[at];
    Index begin = at;
    while (begin > std::max(bracket + 1, body.begin) && m_code.text(begin - 1) != ";" &&
           m_code.text(begin - 1) != ":" && (m_code.text(begin - 1) != "}" || m_code.text(begin) == ","))
        begin = m_code.before(begin);
    Index end = at;
    while (end < std::min(m_code.after(bracket) - 1, body.end) && m_code.text(end) != ";")
        end = m_code.after(end);
    if (!spend(end - begin))
        return std::nullopt;
    // A lambda's parameters are declared one by one; a product among arguments only looks like a declaration.
    const bool isInList = m_code.text(bracket) == "(" && m_code.text(bracket - 1) != "for";
    if (isInList && m_code.text(bracket - 1) != "]")
        return std::nullopt;
    for (const Range statement : isInList ? m_code.split({begin, end}) : std::vector<Range>{{begin, end}}) {
        for (const Declarator& declarator : readDeclarators(m_code, statement)) {
            if (declarator.nameAt == at)
                return declarator;
        }
    }
    return std::nullopt;
}

std::optional<Variable> HostScope::localAt(Index at, const FramePointer& frame) const {
    const Range body = frame->declaration->body;
    const std::span<const Index> earlier = occurrences(m_code.text(at), {body.begin, at});
    for (std::size_t count = earlier.size(); count > 0; --count) {
        const Index candidate = earlier[count - 1];
        Index block = m_enclosing[candidate];
        Index end = m_code.after(block);
        if (m_code.text(block) == "(") // It holds for the statement that follows.
            end = m_code.text(end) == "{" ? m_code.after(end) : m_code.after(m_enclosing[block]);
        if (const auto declarator = at < end ? declaratorAt(candidate, body) : std::nullopt)
            return Variable{.declarator = *declarator, .frame = frame, .reach = {candidate + 1, end}, .isLocal = true};
    }
    return std::nullopt;
}

std::optional<Variable> HostScope::parameterAt(Index at, const FramePointer& frame) const {
    const Declaration& function = *frame->declaration;
    if (occurrences(m_code.text(at), function.parameters).empty() || !spend(function.parameters.size()))
        return std::nullopt;
    const std::vector<Range> parameters = m_code.split(function.parameters);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const std::vector<Declarator> declarators = readDeclarators(m_code, parameters[index]);
        if (declarators.empty() || m_code.text(declarators[0].nameAt) != m_code.text(at))
            continue;
        Variable variable{declarators[0], frame, function.body, true, true};
        const auto* arguments = frame->call && frame->call->arguments ? &*frame->call->arguments : nullptr;
        if (arguments != nullptr && index < arguments->size() && arguments->size() <= parameters.size())
            variable.passed = {(*arguments)[index], frame->caller};
        else if (arguments != nullptr && !declarators[0].initializer.empty())
            variable.passed = {declarators[0].initializer, frame};
        return variable;
    }
    return std::nullopt;
}

/// Scopes are not followed, so a name that several of them declare is known only inside the user's own class.
std::optional<Variable> HostScope::globalAt(Index at, const FramePointer& frame) const {
    const auto ownClass = frame->declaration != nullptr ? frame->declaration->parent : std::nullopt;
    const auto candidates = m_declarations.named(m_code.text(at));
    std::vector<const Declaration*> visible;
    for (const std::size_t index : spend(candidates.size()) ? candidates : candidates.first(0)) {
        const Declaration& each = m_declarations[index];
        const bool isOfOwnClass = each.parent && each.parent == ownClass;
        if (isOfOwnClass)
            visible.clear();
        if ((isOfOwnClass || !each.parent) &&
            (each.kind == DeclarationKind::Variable || each.kind == DeclarationKind::Alias))
            visible.push_back(&each);
        if (isOfOwnClass)
            break;
    }
    if (visible.size() != 1 || !spend(visible[0]->range.size()))
        return std::nullopt;
    const Declaration& found = *visible[0];
    for (const Declarator& declarator : readDeclarators(m_code, {found.range.begin, found.range.end - 1})) {
        if (m_code.text(declarator.nameAt) == m_code.text(at))
            return Variable{declarator, std::make_shared<const Frame>(Frame{&found}), {found.range.end, m_code.size()}};
    }
    return std::nullopt;
}

std::optional<Variable> HostScope::variableAt(Index at, const FramePointer& frame) const {
    if (frame->declaration != nullptr && frame->declaration->isFunction() && m_code.text(at - 1) != "::") {
        if (auto local = localAt(at, frame))
            return local;
        if (auto parameter = parameterAt(at, frame))
            return parameter;
    }
    return globalAt(at, frame);
}

bool HostScope::isLocal(Index at, const Declaration& function) const {
    const auto frame = std::make_shared<const Frame>(Frame{&function});
    return declaratorAt(at, function.body) || localAt(at, frame) || parameterAt(at, frame);
}

/// Of a name that is a whole argument. What the source does not declare may take a reference, unless it is C's.
bool HostScope::mayChangeArgument(Index at) const {
    const Index opening = m_enclosing[at];
    if (m_code.text(opening - 2) == "&" && m_code.isName(opening - 3)) // int& alias(n)
        return m_code.after(opening) == at + 2 && declaratorAt(opening - 1, {0, m_code.size()});
    constexpr Index longestArguments = 40;
    Index name = opening - 1;
    while (m_code.text(opening - 1) == ">" && m_code.afterAngles(name + 1) != opening &&
           opening - name < longestArguments)
        --name;
    if (m_code.text(opening) != "(" || !m_code.isName(name) || opening - name == longestArguments)
        return false;
    const std::string_view callee = m_code.text(name);
    const auto declared = m_declarations.named(callee);
    if (declared.empty()) {
        const bool isOfC = callee.starts_with("cu") || contains(callee, "printf") || contains(callee, "alloc") ||
                           callee.starts_with("mem") || isFundamental(callee) || callee.ends_with("_t") ||
                           callee.ends_with("_cast") ||
                           isAmong(callee, {"if", "while", "switch", "return", "sizeof", "assert", "dim3", "uint",
                                            "min", "max", "ceil", "floor", "pow", "sqrt", "free", "resize", "reserve"});
        return !isOfC && !declaratorAt(opening - 1, {0, m_code.size()});
    }
    if (!spend(at - opening))
        return true;
    const std::size_t place = m_code.split({opening + 1, at + 1}).size() - 1;
    return std::ranges::any_of(declared, [&](std::size_t index) {
        const Range list = m_declarations[index].parameters;
        if (!spend(list.size()))
            return true;
        const std::vector<Range> parameters = m_code.split(list);
        const Range parameter = parameters.empty() ? Range() : parameters[std::min(place, parameters.size() - 1)];
        return (m_code.has(parameter, "&") || m_code.has(parameter, "&&")) && !m_code.has(parameter, "const");
    });
}

bool HostScope::isChangedAt(Index at) const {
    const std::string_view previous = m_code.text(at - 1);
    const Index end = at + (m_code.text(at + 1) == "." ? 3 : 1);
    const std::string_view next = m_code.text(end);
    const bool isAssigned = (next.ends_with('=') && !isAmong(next, {"==", "!=", "<=", ">="})) ||
                            (next == ">" && m_code.text(end + 1) == ">=");
    const bool isAddressTaken =
        previous == "&" && next != "[" && isAmong(m_code.text(at - 2), {"(", ",", ")", "=", "{", "?", ":", "return"});
    const bool isBound = previous == "=" && isAmong(m_code.text(at - 3), {"&", "&&"}) && isAmong(next, {";", ",", "]"});
    const bool isRead = previous == ">" && m_code.text(at - 2) == ">" && isAmong(next, {";", ">"});
    if (isAssigned || isAddressTaken || isBound || isRead || isAmong(next, {"++", "--"}) ||
        isAmong(previous, {"++", "--"}))
        return true;
    return isAmong(previous, {"(", "{", ","}) && isAmong(next, {",", ")", "}"}) && mayChangeArgument(at);
}

std::vector<Index> HostScope::changesOf(const Variable& variable) const {
    std::vector<Index> changes;
    if (variable.declarator.isConstant)
        return changes;
    for (const Index at : occurrences(m_code.text(variable.declarator.nameAt), variable.reach)) {
        if (!m_code.isMember(at) && isChangedAt(at))
            changes.push_back(at);
    }
    return changes;
}

} // namespace kp::scan
