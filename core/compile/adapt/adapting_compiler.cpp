#include "core/compile/adapt/adapting_compiler.h"

#include "core/base/error.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/compile/adapt/causes.h"
#include "core/compile/adapt/demotion.h"
#include "core/compile/adapt/explanations.h"
#include "core/compile/adapt/includers.h"
#include "core/compile/adapt/stand_ins.h"
#include "core/compile/adapt/unknown_names.h"
#include "core/compile/needed_target.h"
#include "core/toolkit/cutlass.h"

namespace kp {
namespace {

using namespace adapt;

constexpr std::size_t mostRounds = 5;

void addNewPaths(std::vector<Dependency> others, std::vector<Dependency>& dependencies) {
    std::set<std::string> paths;
    for (const Dependency& dependency : dependencies)
        paths.insert(dependency.path);
    for (Dependency& dependency : others) {
        if (!paths.contains(dependency.path))
            dependencies.push_back(std::move(dependency));
    }
}

/// The compiles that one request takes.
class Attempts {
public:
    Attempts(ScannedSource& source, Compiler& compiler, std::stop_token stop)
        : m_source(source), m_request(source.request), m_compiler(compiler), m_stop(std::move(stop)) {
        const std::vector<std::string>& given = m_request.options.instances;
        for (const scan::KernelUse& use : source.kernels.uses) {
            if (source.declarations[use.declaration].isTemplate &&
                std::count(given.begin(), given.end(), use.name) == 0)
                m_instances.push_back(use.name);
        }
    }

    CompileOutput run() {
        CompileOutput output = compileEitherWay();
        offerUndefinedNames(m_source, output);
        reportOnKernels(m_source, m_refused, output);
        addNewPaths(m_source.headers.dependencies(), output.dependencies);
        if (m_request.options.compiler == CompilerKind::Nvrtc && !output.uncacheableBecause && m_source.mayReadClock())
            output.uncacheableBecause = "the source uses __TIME__ or __DATE__";
        return output;
    }

private:
    struct Round {
        Adaptation adaptation;
        CompileOutput output;
        scan::Demotions demoted;
    };

    CompileOutput compileEitherWay() {
        const bool isNvrtc = m_request.options.compiler == CompilerKind::Nvrtc;
        std::optional<CompileOutput> plain;
        if (!isNvrtc || (!m_source.isCertainlyNotForNvrtc() && !m_source.meansMoreToNvcc())) {
            plain = compileWithInstances(withCutlassFolders());
            if (plain->succeeded)
                return std::move(*plain);
        }
        Adaptation first(m_source, m_instances, {});
        if (plain && (!first.changesAnything || (!isNvrtc && areAllInDeviceCode(plain->diagnostics, first)))) {
            leadWithCause(m_source, nullptr, *plain);
            return std::move(*plain);
        }
        Round round = compileAdapted(std::move(first));
        explainAdaptation(m_source, round.adaptation, round.output);
        judgeUnknownNames(m_source, round.adaptation, round.output);
        leadWithCause(m_source, &round.adaptation, round.output);
        dependOnOriginals(round.adaptation, round.output.dependencies);
        if (plain) // Whatever would let it compile as it is must be noticed.
            addNewPaths(std::move(plain->dependencies), round.output.dependencies);
        return std::move(round.output);
    }

    /// A library's folder is no reason to leave the host code out.
    CompileRequest withCutlassFolders() const {
        CompileRequest request = m_request;
        for (const HeaderSearch::NearbyHeader& header : m_source.headers.nearbyHeaders()) {
            if (isCutlassHeader(header.name))
                request.options.includeFolders.push_back(header.folder);
        }
        return request;
    }

    bool areAllInDeviceCode(std::span<const Diagnostic> diagnostics, const Adaptation& adaptation) const {
        return std::all_of(diagnostics.begin(), diagnostics.end(), [&](const Diagnostic& each) {
            const scan::Range line = m_source.rangeOf(each);
            return each.severity != Severity::Error ||
                   (!line.empty() && adaptation.edits[line.begin] == scan::Edit::Keep &&
                    m_source.unit.files[m_source.code[line.begin].file].firstTypographicLine == 0);
        });
    }

    /// An instance that was read wrongly from the host code fails the whole compile, so it is given up.
    CompileOutput compileWithInstances(CompileRequest request) {
        const std::size_t given = request.options.instances.size();
        for (;;) {
            request.options.instances.resize(given);
            request.options.instances.insert(request.options.instances.end(), m_instances.begin(), m_instances.end());
            CompileOutput output = m_compiler.compile(request, m_stop);
            const auto isOfInstance = [](const Diagnostic& each) {
                return each.severity != Severity::Error || each.message.starts_with("cannot instantiate ");
            };
            if (output.succeeded || !std::all_of(output.diagnostics.begin(), output.diagnostics.end(), isOfInstance)) {
                dropErrorsOfOurInstances(output);
                return output;
            }
            const auto refused =
                std::stable_partition(m_instances.begin(), m_instances.end(), [&](const std::string& instance) {
                    return std::none_of(output.diagnostics.begin(), output.diagnostics.end(),
                                        [&](const Diagnostic& each) { return concerns(each, instance); });
                });
            if (refused == m_instances.end())
                return output;
            m_refused.insert(m_refused.end(), refused, m_instances.end());
            m_instances.erase(refused, m_instances.end());
        }
    }

    static bool concerns(const Diagnostic& diagnostic, const std::string& instance) {
        return diagnostic.message.starts_with("cannot instantiate " + quote(instance));
    }

    /// They follow from the other errors, and the user wrote no such instance.
    void dropErrorsOfOurInstances(CompileOutput& output) const {
        std::erase_if(output.diagnostics, [this](const Diagnostic& each) {
            return std::any_of(m_instances.begin(), m_instances.end(),
                               [&](const std::string& instance) { return concerns(each, instance); });
        });
    }

    Round compileAdapted(Adaptation adaptation) {
        std::vector<Round> rounds;
        scan::Demotions demotions;
        for (;;) {
            Round& round = rounds.emplace_back(Round{std::move(adaptation)});
            round.output = compileWithInstances(round.adaptation.request);
            refuseUsesOfHostCode(m_source, round.adaptation, round.output);
            if (round.output.succeeded)
                return std::move(round);
            if (Round* cause = roundThatLostANeed(rounds))
                return std::move(*cause);
            round.demoted = demotionsFor(m_source, round.adaptation, round.output.diagnostics);
            if (round.demoted.empty() || rounds.size() == mostRounds)
                return std::move(round);
            for (const auto& [index, treatment] : round.demoted)
                demotions[index] = treatment;
            adaptation = Adaptation(m_source, m_instances, demotions);
        }
    }

    /// Device code misses something that an earlier round gave up, so that round's errors are the real ones.
    Round* roundThatLostANeed(std::span<Round> rounds) const {
        const Round& latest = rounds.back();
        for (const Diagnostic& error : latest.output.diagnostics) {
            const std::string name = undefinedNameIn(error);
            if (name.empty() || (!contains(error.message, "not defined") &&
                                 !demotionsFor(m_source, latest.adaptation, {&error, 1}).empty()))
                continue;
            for (Round& round : rounds) {
                const auto isLost = [&](const auto& demotion) {
                    return m_source.declarations[demotion.first].name() == name;
                };
                if (std::any_of(round.demoted.begin(), round.demoted.end(), isLost))
                    return &round;
            }
        }
        return nullptr;
    }

    /// A later look-up reads the user's files, not what was made of them.
    void dependOnOriginals(const Adaptation& adaptation, std::vector<Dependency>& dependencies) {
        std::set<std::string> rewritten;
        for (const UnsavedFile& header : adaptation.request.unsavedHeaders)
            rewritten.insert(sha256Hex(header.text));
        std::erase_if(dependencies, [](const Dependency& each) { return each.path.starts_with(standInFolder); });
        for (Dependency& dependency : dependencies) {
            if (rewritten.contains(dependency.hash))
                dependency = m_source.headers.files().observe(dependency.path);
        }
    }

    ScannedSource& m_source;
    const CompileRequest& m_request;
    Compiler& m_compiler;
    std::stop_token m_stop;
    std::vector<std::string> m_instances; ///< Read from the host code.
    std::vector<std::string> m_refused;
};

} // namespace

CompileOutput AdaptingCompiler::compile(const CompileRequest& request, const std::stop_token& stop) {
    std::optional<Target> needed = specificTargetForCutlass(request.source, "", request.target);
    const bool isForeseen = needed.has_value();
    CompileOutput output = isForeseen ? CompileOutput() : compileAsAsked(request, stop);
    needed = needed ? needed : specificTargetForCutlass("", output.ptx, request.target);
    needed = needed || !request.target.isPtx ? needed : specificTargetFor(output.ptx, request.target);
    for (const Diagnostic& error : output.diagnostics)
        needed = needed ? needed : specificTargetFor(error, request.target);
    if (needed) {
        CompileRequest specific = request;
        specific.target = *needed;
        if (CompileOutput other = compileAsAsked(specific, stop); other.succeeded || isForeseen) {
            addNewPaths(std::move(output.dependencies), other.dependencies);
            const Diagnostic note{.severity = Severity::Note, .message = describeChoiceOf(*needed)};
            addRemarks({&note, other.succeeded ? 1U : 0U}, other);
            other.neededTarget = needed;
            return other;
        }
    }
    adviseOnTargets(output.diagnostics);
    return output;
}

CompileOutput AdaptingCompiler::compileAsAsked(const CompileRequest& request, const std::stop_token& stop) {
    std::optional<ScannedSource> source;
    try {
        source.emplace(request, m_toolkit);
    } catch (const Error& failure) {
        CompileOutput output = m_inner.compile(request, stop);
        const Diagnostic remark{.severity = Severity::Note,
                                .message = fmt::format("host code could not be left out. {}", failure.what())};
        addRemarks({&remark, output.succeeded ? 0U : 1U}, output);
        return output;
    }
    const std::vector<Diagnostic> notes = takeUsesFromIncluders(*source, m_toolkit);
    CompileOutput output = Attempts(*source, m_inner, stop).run();

    addRemarks(notes, output);
    return output;
}

} // namespace kp
