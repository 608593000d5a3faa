#include "core/source/scan/kernel_uses.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/source/scan/host_types.h"
#include "core/source/scan/launch_sites.h"

#include <fmt/format.h>

#include <map>

namespace kp::scan {
namespace {

class UseFinder {
public:
    UseFinder(const Code& code, const Declarations& declarations)
        : m_code(code), m_declarations(declarations), m_scope(code, declarations), m_types(m_scope) {}

    KernelUses find() {
        std::unordered_set<std::string_view> instantiated;
        for (const Declaration& each : m_declarations.all()) {
            if (each.isKernel() && each.isInstance)
                instantiated.insert(each.name());
        }
        for (std::size_t index = 0; index < m_declarations.all().size(); ++index) {
            const Declaration& kernel = m_declarations[index];
            if (!kernel.isKernel() || kernel.body.empty() || kernel.isInstance)
                continue;
            m_firstUse = m_result.uses.size();
            findUsesOf(index);
            if (kernel.isTemplate && m_result.uses.size() == m_firstUse && !instantiated.contains(kernel.name()))
                m_result.openTemplates.push_back(index);
        }
        m_result.variablesSetByHost = findVariablesSetByHost(m_scope);
        readLaunches(); // Last, since instances matter more if the allowance runs out.
        return std::move(m_result);
    }

private:
    void findUsesOf(std::size_t index) {
        const Declaration& kernel = m_declarations[index];
        const std::size_t parameterCount =
            m_code.spell(kernel.parameters) == "void" ? 0 : m_code.split(kernel.parameters).size();
        const bool takesAnyCount = m_code.has(kernel.parameters, "=") || m_code.has(kernel.parameters, "...");
        for (const Call& call : m_scope.callsOf(kernel)) {
            const bool isLaunch = !call.configuration.empty() && call.arguments;
            if ((call.arguments && !isLaunch) || (call.templateArguments && !kernel.isTemplate) ||
                (isLaunch && call.arguments->size() != parameterCount && !takesAnyCount) || !mayMean(call, kernel))
                continue;
            for (const FramePointer& caller : m_scope.framesAt(call.nameAt))
                addUse(index, std::make_shared<const Frame>(Frame{&kernel, call, caller}));
        }
        if (kernel.isTemplate && m_result.uses.size() == m_firstUse)
            addDefaultInstance(index);
    }

    /// Several namespaces may each have a kernel of the name.
    bool mayMean(const Call& call, const Declaration& kernel) const {
        const auto namesakes = m_declarations.named(kernel.name());
        if (m_declarations[namesakes.front()].scope == m_declarations[namesakes.back()].scope)
            return true;
        if (m_code.text(call.nameAt - 1) == "::")
            return kernel.scope.ends_with(std::string(m_code.text(call.nameAt - 2)) + "::");
        const auto user = m_declarations.around(call.nameAt);
        return user && m_declarations[*user].scope == kernel.scope;
    }

    void addDefaultInstance(std::size_t index) {
        const Declaration& kernel = m_declarations[index];
        const std::vector<TemplateParameter> parameters = templateParametersOf(m_code, kernel);
        const auto hasDefault = [](const TemplateParameter& each) { return !each.defaultValue.empty(); };
        if (std::all_of(parameters.begin(), parameters.end(), hasDefault))
            m_result.uses.push_back({fmt::format("{}{}<>", kernel.scope, kernel.name()), index, kernel.nameAt});
    }

    void addUse(std::size_t index, const FramePointer& frame) {
        const Declaration& kernel = *frame->declaration;
        const std::string name = kernel.scope + std::string(kernel.name());
        if (!kernel.isTemplate) {
            record(name, index, frame);
            return;
        }
        const auto arguments = m_types.templateArguments(frame);
        if (!arguments)
            return;
        const std::string instance = fmt::format("{}<{}>", name, join(*arguments, ", "));
        std::vector<Lexeme> words = lex(instance);
        const auto dispatched =
            std::find_if(words.begin(), words.end(), [](const Lexeme& each) { return each.text == "scalar_t"; });
        if (dispatched == words.end() || !m_declarations.named("scalar_t").empty()) {
            record(instance, index, frame);
        } else if (isInTorchDispatch(frame->call->nameAt)) {
            for (const std::string_view type : {"float", "double"})
                record(replaceAll(instance, "scalar_t", type), index, frame);
        }
    }

    /// PyTorch's macros of this family run their body with scalar_t as float and as double, whatever else they add.
    bool isInTorchDispatch(Index at) const {
        for (; m_scope.enclosing(at) != at && m_scope.spend(); at = m_scope.enclosing(at)) {
            const std::string_view macro = m_code.text(m_scope.enclosing(at) - 1);
            if (macro.starts_with("AT_DISPATCH_FLOATING_TYPES") || macro.starts_with("AT_DISPATCH_ALL_TYPES"))
                return true;
        }
        return false;
    }

    void record(const std::string& name, std::size_t index, const FramePointer& frame) {
        std::vector<KernelUse>& uses = m_result.uses;
        const std::string bare = withoutSpaces(name);
        auto use = std::find_if(uses.begin() + static_cast<std::ptrdiff_t>(m_firstUse), uses.end(),
                                [&](const KernelUse& each) { return withoutSpaces(each.name) == bare; });
        if (use == uses.end() && uses.size() - m_firstUse == limits::instancesPerTemplate) {
            if (m_result.overusedTemplates.empty() || m_result.overusedTemplates.back() != index)
                m_result.overusedTemplates.push_back(index);
            return;
        }
        if (use == uses.end())
            use = uses.insert(use, {name, index, frame->call->nameAt});
        constexpr std::size_t mostTried = 8;
        std::vector<FramePointer>& launches = m_launches[use - uses.begin()];
        if (frame->call->configuration.size() >= 2 && frame->call->arguments && launches.size() < mostTried)
            launches.push_back(frame);
    }

    void readLaunches() {
        for (const auto& [index, launches] : m_launches) {
            KernelUse& use = m_result.uses[index];
            if (launches.empty())
                continue;
            const FramePointer& launch = mainLaunchAmong(m_scope, launches);
            use.site = readLaunchSite(m_scope, launch);
            use.usedAt = launch->call->nameAt;
            if (hasRival(index, *launch) && isInBranch(m_scope, launch))
                distrust(*use.site);
        }
    }

    /// Whether another line launches the same kernel, or another instance of its template.
    bool hasRival(std::size_t use, const Frame& launch) const {
        return std::ranges::any_of(m_launches, [&](const auto& each) {
            return m_result.uses[each.first].declaration == m_result.uses[use].declaration &&
                   std::ranges::any_of(each.second, [&](const FramePointer& other) {
                       return other->call->nameAt != launch.call->nameAt;
                   });
        });
    }

    const Code& m_code;
    const Declarations& m_declarations;
    HostScope m_scope;
    HostTypes m_types;

    KernelUses m_result;
    std::map<std::size_t, std::vector<FramePointer>> m_launches; ///< By the index of their use.
    std::size_t m_firstUse = 0;                                  ///< Of the current kernel.
};

} // namespace

KernelUses findKernelUses(const Code& code, const Declarations& declarations) {
    return UseFinder(code, declarations).find();
}

} // namespace kp::scan
