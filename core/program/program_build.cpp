#include "core/program/program_build.h"

#include "core/base/background_task.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/cached_builds.h"
#include "core/compile/nvcc/nvcc_dependencies.h"
#include "core/program/link_errors.h"
#include "core/program/program_link.h"
#include "core/program/program_objects.h"
#include "core/program/runtime_objects.h"

namespace kp {
namespace {

/// Raise this when the same sources would be built differently, so that older entries miss.
constexpr std::string_view programRecipe = "3";

std::vector<CompileRequest> requestsFor(const ProgramSources& sources, const Target& target, SourceFiles& files) {
    validate(sources.options);
    std::vector<CompileRequest> requests;
    for (const fs::path& file : sources.files) {
        requireProgramSource(file);
        const std::string* text = files.text(file);
        if (text == nullptr)
            throw badInput("Cannot read {}: there is no such file.", file.string());
        if (std::ranges::count(sources.files, file) > 1)
            throw badInput("{} is named twice.", file.string());
        CompileRequest& request = requests.emplace_back(
            CompileRequest{file, *text, target, sources.options, fs::current_path(), sources.unsavedFiles});
        request.options.compiler = CompilerKind::Nvcc;
        request.options.instances.clear();
    }
    if (requests.empty())
        throw badInput("A program needs a source.");
    return requests;
}

/// Builds again for as long as each failure teaches a remedy.
class ProgramBuilder {
public:
    ProgramBuilder(const Environment& environment, std::vector<CompileRequest> requests, Runtime runtime,
                   std::string compiler, std::stop_token stop)
        : m_environment(environment), m_toolkit(environment.toolkit.required()), m_requests(std::move(requests)),
          m_runtime(runtime), m_compiler(std::move(compiler)), m_stop(std::move(stop)) {}

    ProgramBuild build() {
        // The first time, this takes longer than most programs. Their errors need not wait for it.
        const BackgroundTask<Bytes> runtimeObject(
            [&, options = m_requests.front().options](const std::stop_token& ownStop) {
                return mainRuntimeObject(m_environment, m_compiler, m_runtime, options, ownStop);
            },
            m_stop);
        for (const CompileRequest& request : m_requests)
            m_remedies.foresee(request);
        learn("", m_requests.front());
        for (;;) {
            const bool isCompiled = compile();
            bool hasLearned = false;
            for (std::size_t index = 0; index < m_objects.size(); ++index)
                hasLearned = learn(m_objects[index]->output().log, m_requests[index]) || hasLearned;
            if (hasLearned)
                continue;
            const LinkResult linked = isCompiled ? link(runtimeObject.get()) : LinkResult();
            if (linked.executable || !learn(linked.log, m_requests.front()))
                return resultOf(linked);
        }
    }

    std::vector<Dependency> dependencies() const {
        std::vector<Dependency> all = m_remedies.dependencies();
        all.insert(all.end(), m_steps.dependencies.begin(), m_steps.dependencies.end());
        for (const auto& object : m_objects)
            all.insert(all.end(), object->output().dependencies.begin(), object->output().dependencies.end());
        // Where two saw different texts at one path, both stay, and the entry can never be hit.
        std::ranges::sort(all, {}, [](const Dependency& each) { return std::tie(each.path, each.hash); });
        all.erase(std::unique(all.begin(), all.end()), all.end());
        return all;
    }

    bool isCacheable() const {
        const auto isDetermined = [](const auto& object) { return !object->output().uncacheableBecause; };
        return std::ranges::all_of(m_objects, isDetermined) && !m_steps.uncacheableBecause;
    }

private:
    bool learn(std::string_view log, const CompileRequest& request) {
        const std::size_t knownFolders = m_remedies.includeFolders().size();
        const bool isNew = m_remedies.learn(log, request, m_toolkit);
        const auto added = std::span(m_remedies.includeFolders()).subspan(knownFolders);
        for (CompileRequest& each : m_requests) {
            each.options.includeFolders.insert(each.options.includeFolders.end(), added.begin(), added.end());
            each.target = m_remedies.target().value_or(each.target);
        }
        return isNew;
    }

    bool compile() {
        for (const auto& failed : m_objects) // What was sought in vain led to a remedy.
            std::ranges::copy_if(failed->output().dependencies, std::back_inserter(m_steps.dependencies),
                                 &Dependency::isAbsent);
        m_objects.clear();
        m_objects.resize(m_requests.size());
        inParallel(m_requests.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index)
                m_objects[index] = std::make_unique<ProgramObject>(m_requests[index], m_remedies, m_toolkit, m_stop);
        });
        return std::ranges::all_of(m_objects, [](const auto& object) { return object->output().succeeded; });
    }

    bool linksSeparately() const {
        const std::vector<std::string> options = programOptions(m_requests.front(), m_remedies);
        return std::ranges::any_of(options, [&](const std::string& option) {
            return (option.starts_with("-rdc") || option.starts_with("--relocatable-device-code")) &&
                   !option.ends_with("false");
        });
    }

    LinkResult link(ByteView runtimeObject) {
        WorkFolder& folder = m_objects.front()->folder();
        LinkRequest request{m_environment,
                            m_compiler,
                            m_runtime,
                            runtimeObject,
                            linksSeparately(),
                            programOptions(m_requests.front(), m_remedies),
                            {},
                            folder};
        for (const auto& object : m_objects)
            request.objects.push_back(object->file());
        LinkResult linked = linkProgram(request, m_stop);
        if (linked.executable)
            recordDependencies(m_requests.front(), m_toolkit, folder, linkedProgramIn(folder), m_steps);
        for (std::size_t index = 0; index < m_objects.size(); ++index) {
            linked.log = replaceAll(m_objects[index]->folder().withRealPaths(std::move(linked.log)),
                                    m_objects[index]->file().native(), m_requests[index].sourcePath.native());
        }
        return linked;
    }

    std::vector<Diagnostic> diagnosticsOf(const LinkResult& linked) const {
        std::vector<Diagnostic> all = m_remedies.notes();
        std::string log = linked.log;
        for (const auto& object : m_objects) {
            std::ranges::copy_if(object->output().diagnostics, std::back_inserter(all),
                                 [&](const Diagnostic& each) { return std::ranges::count(all, each) == 0; });
            log += object->output().succeeded ? "" : object->output().log;
        }
        if (!linked.refusedFunctions.empty()) {
            all.push_back(
                {.severity = Severity::Note,
                 .message = fmt::format("Kernelpad's CUDA runtime does not have {}. A call of one ends the run.",
                                        join(linked.refusedFunctions, ", "))});
        }
        if (linked.executable)
            return all;
        std::ranges::move(parseLinkErrors(linked.log, m_requests), std::back_inserter(all));
        if (std::ranges::count(all, Severity::Error, &Diagnostic::severity) == 0)
            all.push_back({.message = std::string(trim(log))});
        return all;
    }

    ProgramBuild resultOf(const LinkResult& linked) const {
        ProgramBuild result{.diagnostics = diagnosticsOf(linked)};
        if (!linked.executable)
            return result;
        const CompileRequest& first = m_requests.front();
        HostCode host{*linked.executable, {}, linksSeparately()};
        Build& build = result.build.emplace(Build{.target = first.target,
                                                  .compiler = std::string(releaseIn(m_compiler)),
                                                  .sourcePath = first.sourcePath,
                                                  .source = first.source,
                                                  .options = first.options,
                                                  .diagnostics = result.diagnostics});
        for (const auto& object : m_objects) {
            addUserHeaders(object->output(), m_toolkit, build);
            build.log += object->output().log;
            std::ranges::copy(object->folder().aliases(), std::back_inserter(host.aliases));
            host.readsClock = host.readsClock || object->readsClock();
        }
        build.host = std::move(host);
        return result;
    }

    const Environment& m_environment;
    const Toolkit& m_toolkit;
    std::vector<CompileRequest> m_requests;
    Runtime m_runtime;
    std::string m_compiler;
    std::stop_token m_stop;
    BuildRemedies m_remedies;
    std::vector<std::unique_ptr<ProgramObject>> m_objects;
    CompileOutput m_steps; ///< What the link and the compiles that failed depend on.
};

} // namespace

ProgramBuild buildProgram(const Environment& environment, const ProgramSources& sources, const Target& target,
                          Runtime runtime, const std::stop_token& stop) {
    SourceFiles files(sources.unsavedFiles);
    std::vector<CompileRequest> requests = requestsFor(sources, target, files);
    const Toolkit& toolkit = environment.toolkit.required();
    const std::string compiler = nvccIdentity(toolkit);
    CacheKey key =
        buildKey(fmt::format("program {} {}", programRecipe, runtimeSourcesHash()), compiler, requests, toolkit);
    key.push_back({"runtime", runtime == Runtime::StandIn ? "Kernelpad's" : "NVIDIA's"});
    Cache cache(environment.cacheRoot);
    if (CachedBuild cached(sources.usesCache ? cache.find(key, files) : CacheLookup(), true); cached.build) {
        std::vector<Diagnostic> diagnostics = cached.build->diagnostics;
        return {std::move(cached.build), std::move(diagnostics), true};
    }

    const Stopwatch watch;
    ProgramBuilder builder(environment, std::move(requests), runtime, compiler, stop);
    ProgramBuild result = builder.build();
    if (result.build && sources.usesCache && builder.isCacheable()) {
        std::vector<Dependency> dependencies = builder.dependencies();
        result.build->id = entryId(key, dependencies);
        result.build->compileMilliseconds = watch.milliseconds();
        if (auto problem = cache.store(toCacheEntry(*result.build, key, std::move(dependencies))))
            result.diagnostics.push_back({.severity = Severity::Warning, .message = std::move(*problem)});
    }
    return result;
}

} // namespace kp
