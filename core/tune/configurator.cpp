#include "core/tune/configurator.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/expr/expression.h"
#include "core/machine/run_flow.h"
#include "core/setup/argument_slots.h"
#include "core/source/directives.h"
#include "core/source/scan/declarations.h"
#include "core/source/tokens.h"
#include <algorithm>

namespace kp {

namespace {

std::vector<std::string> textsOf(const TuneSubject& subject) {
    const Build& build = *subject.built.build;
    std::vector<std::string> texts{build.source};
    SourceFiles files(subject.input.unsavedFiles);
    for (const fs::path& header : build.headers) {
        if (const std::string* text = files.text(header))
            texts.push_back(*text);
    }
    return texts;
}

/// How the source's text uses a name.
struct Mentions {
    bool isTested = false; ///< By #if and its kin, or defined only under such a test of a swept name.
    bool isDefined = false;
    bool isInDirective = false;
    bool isInCode = false;

    Mentions(std::span<const std::string> texts, const std::string& name, std::span<const Sweep> sweeps) {
        for (const std::string& text : texts) {
            std::vector<bool> guards; // For each open conditional, whether it tests a swept name.
            for (const Token& token : tokenize(text)) {
                isInCode = isInCode || token.text == name;
                if (token.kind != TokenKind::Directive)
                    continue;
                const Directive words(token.text);
                const std::string_view directive = words.name();
                const auto isTestedHere = [&](const Sweep& sweep) { return hasWord(token.text, sweep.name); };
                if (directive.starts_with("if"))
                    guards.push_back(std::ranges::any_of(sweeps, isTestedHere));
                else if (directive == "endif" && !guards.empty())
                    guards.pop_back();
                if (!hasWord(token.text, name))
                    continue;
                const bool defines = directive == "define" && words.operand() == name;
                isInDirective = true;
                isTested = isTested || contains(directive, "if") || (defines && std::ranges::count(guards, true) > 0);
                isDefined = isDefined || defines;
            }
        }
    }
};

bool isUsedBy(const LaunchSetup& setup, const std::string& name) {
    std::vector<std::string> texts{setup.grid,        setup.block,  setup.cluster,
                                   setup.sharedBytes, setup.repeat, setup.cycles};
    const auto add = [&](const std::vector<NamedText>& list) {
        std::ranges::transform(list, std::back_inserter(texts), &NamedText::text);
    };
    add(setup.variables);
    add(setup.arguments);
    add(setup.buffers);
    add(setup.symbols);
    for (const StepSetup& step : setup.steps) {
        texts.insert(texts.end(), {step.grid, step.block, step.cluster, step.sharedBytes, step.repeat});
        add(step.arguments);
    }
    return hasWord(join(texts, " "), name);
}

SweepRole findRole(const TuneSubject& subject, const std::string& name, const Mentions& mentions) {
    const Project& project = subject.input.project;
    if (name == blockSweepName)
        return SweepRole::Block;
    if (mentions.isDefined && !mentions.isTested)
        throw badInput("The source defines {0} itself, so a sweep would change nothing. Put that line between #ifndef "
                       "{0} and #endif.",
                       name);
    if (mentions.isTested || std::ranges::count(project.build.defines, name, &Define::name) > 0)
        return SweepRole::Define;
    const LaunchSetup setup = launchSetupFor(project, subject.kernel);
    if (findText(setup.variables, name) != nullptr)
        return SweepRole::Variable;
    const auto isIt = [&](const ArgumentSlot& slot) { return slot.path == name && slot.type.isNumeric(); };
    if (std::ranges::any_of(argumentSlots(kernelToLaunch(project, subject.kernel)), isIt))
        return SweepRole::Argument;
    if (mentions.isInDirective)
        return SweepRole::Define;
    if (isUsedBy(setup, name))
        return SweepRole::Variable;
    if (mentions.isInCode)
        throw badInput("The source declares {0} itself, so a sweep would change nothing. Make it a macro, between "
                       "#ifndef {0} and #endif, or a template parameter.",
                       name);
    throw badInput("Neither the source nor the launch uses {}. Sweep a macro, a template parameter, a variable, a "
                   "scalar argument or block.",
                   name);
}

} // namespace

Configurator::Configurator(const TuneSubject& subject)
    : m_sweeps(parseSweeps(subject.input.project.tuning)), m_kernel(subject.kernel.name),
      m_unstated(subject.filledNames) {
    const Project& project = subject.input.project;
    const std::vector<std::string> texts = textsOf(subject);
    const std::string function = m_kernel.substr(0, m_kernel.find('<'));
    std::vector<std::string> parameters;
    for (std::size_t index = 0; index < texts.size() && parameters.empty(); ++index)
        parameters = scan::templateParameterNames(texts[index], function.substr(function.rfind(':') + 1));

    const std::vector<std::string> actual = templateArgumentsOf(m_kernel);
    std::vector<std::string> arguments = templateArgumentsOf(project.kernel);
    arguments.insert(arguments.end(),
                     actual.begin() + static_cast<std::ptrdiff_t>(std::min(arguments.size(), actual.size())),
                     actual.end());
    const LaunchSetup own = project.launches.contains(m_kernel) ? project.launches.at(m_kernel) : LaunchSetup();
    for (Sweep& sweep : m_sweeps) {
        const auto place = static_cast<std::size_t>(std::ranges::find(parameters, sweep.name) - parameters.begin());
        const bool isDeclared = place < parameters.size() && place < actual.size();
        const auto names = [&](const std::string& instance) { return hasWord(instance, sweep.name); };
        const bool isWritten = std::ranges::any_of(project.build.instances, names);
        const Mentions mentions(texts, sweep.name, m_sweeps);
        sweep.role = isDeclared || (isWritten && !mentions.isInDirective && !m_unstated.contains(sweep.name))
                         ? SweepRole::TemplateArgument
                         : findRole(subject, sweep.name, mentions);
        if (isDeclared) {
            m_ownArguments.push_back({sweep.name, actual[place]});
            arguments[place] = sweep.name;
        }
        if (isDeclared || names(project.kernel))
            m_pattern = fmt::format("{}<{}>", function, join(arguments, ", "));
        const bool isBlockStated =
            !own.block.empty() || (subject.kernel.site && subject.kernel.site->blockSides[0].isCertain);
        if (isWritten || (sweep.role == SweepRole::Block && !isBlockStated))
            m_unstated.insert(sweep.name);
    }
}

bool Configurator::isStatedByProject() const {
    return std::ranges::none_of(m_sweeps,
                                [&](const Sweep& sweep) { return !sweep.isSize && m_unstated.contains(sweep.name); });
}

SweepRole Configurator::roleOf(const std::string& name) const {
    return std::ranges::find(m_sweeps, name, &Sweep::name)->role;
}

void Configurator::applyToBuild(const Config& config, Project& project) const {
    for (const NamedText& value : config) {
        if (roleOf(value.name) == SweepRole::Define)
            project.build.setDefine({value.name, value.text});
    }
    std::vector<std::string>& instances = project.build.instances;
    if (!m_pattern.empty()) {
        std::erase_if(instances, [&](const std::string& each) {
            return withoutSpaces(each) == withoutSpaces(project.kernel) ||
                   withoutSpaces(each) == withoutSpaces(m_kernel);
        });
        instances.push_back(project.kernel = withValues(withValues(m_pattern, config), m_ownArguments));
    } else {
        project.kernel = m_kernel;
    }
    for (std::string& instance : instances)
        instance = withValues(instance, config);
}

void Configurator::applyToLaunch(const Config& config, const std::string& kernel, Project& project) const {
    auto former = project.launches.extract(m_kernel);
    LaunchSetup& setup = project.launches[kernel] = former ? std::move(former.mapped()) : LaunchSetup();
    for (StepSetup& step : setup.steps)
        step.kernel = withValues(step.kernel, config);
    Config values = m_ownArguments;
    for (const NamedText& value : config)
        setText(values, value.name, value.text);
    for (const NamedText& value : values) {
        const SweepRole role = roleOf(value.name);
        if (role == SweepRole::Block)
            setup.block = blockTextOf(value.text);
        else if (role == SweepRole::Argument)
            setText(setup.arguments, value.name, value.text);
        else if (role == SweepRole::Variable || (role == SweepRole::TemplateArgument && numberIn(value.text)))
            setText(setup.variables, value.name, value.text);
        else
            std::erase_if(setup.variables, [&](const NamedText& variable) { return variable.name == value.name; });
    }
}

} // namespace kp
