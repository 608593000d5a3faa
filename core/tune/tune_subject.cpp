#include "core/tune/tune_subject.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/source/scan/declarations.h"
#include "core/source/tokens.h"
#include <algorithm>

namespace kp {

namespace {

constexpr std::size_t mostAttempts = 8;

/// Spread over the space, since neighbours tend to fail for one reason.
std::vector<Config> configsToTry(const Project& project) {
    const std::vector<Sweep> sweeps = parseSweeps(project.tuning);
    std::vector<SweepPoint> choices;
    try {
        choices = listCandidates(sweeps, project.tuning.restrictions, {});
    } catch (const Error&) { // They may use the launch's names. The search itself reports a mistake.
        for (std::uint32_t place = 0; place < mostAttempts; ++place) {
            SweepPoint& choice = choices.emplace_back();
            for (const Sweep& sweep : sweeps)
                choice.push_back(place % sweep.values.size());
        }
    }
    std::vector<Config> configs;
    const std::size_t count = std::min(choices.size(), mostAttempts);
    configs.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
        configs.push_back(configOf(sweeps, choices[index * choices.size() / count]));
    return configs;
}

bool lacks(const BuildResult& built, const std::string& name) {
    const auto isOpen = [&](const OpenField& field) {
        return field.kind == OpenFieldKind::Macro && field.name == name;
    };
    const auto isMissed = [&](const Diagnostic& each) {
        return each.severity == Severity::Error && (contains(each.message, fmt::format("\"{}\" is undefined", name)) ||
                                                    (contains(each.message, "#error") && hasWord(each.message, name)));
    };
    return std::ranges::any_of(built.report.openFields, isOpen) || std::ranges::any_of(built.diagnostics, isMissed);
}

/// "gemm<TILE, float>" for the template that the project means, where the build has no instance of it.
std::optional<std::string> patternForOpenTemplate(const BuildResult& built, const Project& project) {
    const auto isMeant = [&](const OpenField& field) {
        return field.kind == OpenFieldKind::TemplateArguments &&
               (project.kernel.empty() ? built.build->kernels.empty()
                                       : field.name == project.kernel || field.name.ends_with("::" + project.kernel));
    };
    const auto field = std::ranges::find_if(built.report.openFields, isMeant);
    if (field == built.report.openFields.end())
        return std::nullopt;
    std::vector<std::string> arguments;
    const std::string list = join(field->parameters, ", ");
    const std::vector<scan::Lexeme> lexemes = scan::lex(list);
    const scan::Code code(lexemes);
    for (const auto& parameter : scan::templateParametersOf(code, {.templateParameters = {0, code.size()}})) {
        const bool isSwept = findText(project.tuning.sweeps, parameter.name) != nullptr;
        if (!isSwept && parameter.defaultValue.empty())
            throw badInput("The template parameter {} of {} has no value. Sweep it, if only over one.", parameter.name,
                           field->name);
        arguments.push_back(isSwept ? std::string(parameter.name) : code.spell(parameter.defaultValue));
    }
    return fmt::format("{}<{}>", field->name, join(arguments, ", "));
}

BuildInput filled(BuildInput input, const Config& config, const std::set<std::string>& macros) {
    Project& project = input.project;
    for (const NamedText& value : config) {
        if (macros.contains(value.name))
            project.build.setDefine({value.name, value.text});
    }
    for (std::string& instance : project.build.instances)
        instance = withValues(instance, config);
    return input;
}

} // namespace

TuneSubject findSubject(BuildFlow& builds, const BuildInput& input, const Target& target, const std::stop_token& stop) {
    const std::vector<Config> configs = configsToTry(input.project);
    TuneSubject subject{input};
    Project& project = subject.input.project;
    std::set<std::string> macros;
    std::optional<BuildResult> firstFailure;
    for (std::size_t attempt = 0; attempt < configs.size();) {
        const Config& config = configs[attempt];
        const BuildInput attempted = filled(subject.input, config, macros);
        subject.built = builds.build(attempted, target, stop);
        const auto pattern = subject.built.build && !namesTemplateInstance(project.kernel)
                                 ? patternForOpenTemplate(subject.built, project)
                                 : std::nullopt;
        if (pattern) {
            project.build.instances.push_back(project.kernel = *pattern);
            continue;
        }
        if (subject.built.build) {
            subject.kernel = findKernel(subject.built.build->kernels, withValues(project.kernel, config));
            project.build.defines = attempted.project.build.defines;
            subject.filledNames = macros;
            return subject;
        }
        const std::size_t known = macros.size();
        for (const NamedText& value : config) {
            if (lacks(subject.built, value.name))
                macros.insert(value.name);
        }
        if (macros.size() > known)
            continue;
        firstFailure = firstFailure.value_or(subject.built);
        const bool couldDiffer = attempted.project.build != project.build;
        attempt = couldDiffer ? attempt + 1 : configs.size();
    }
    subject.built = firstFailure.value_or(subject.built);
    return subject;
}

std::string withValues(std::string_view text, const Config& config) {
    std::string result;
    const char* copiedTo = text.data();
    for (const Token& token : tokenize(text)) {
        if (const std::string* value = findText(config, token.text)) {
            result.append(copiedTo, token.text.data()).append(*value);
            copiedTo = token.text.data() + token.text.size();
        }
    }
    return result.append(copiedTo, text.data() + text.size());
}

} // namespace kp
