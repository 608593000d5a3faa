#include "core/program/program_build.h"

#include "core/base/parallel.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/cache/cache.h"
#include "core/compile/common_options.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/program/program_link.h"
#include "core/program/program_objects.h"
#include "core/program/runtime_objects.h"

namespace kp {
namespace {

/// Raise this when the same sources would be built differently, so that older entries miss.
constexpr std::string_view programRecipe = "1";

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

CacheKey programKey(std::span<const CompileRequest> requests, Runtime runtime, const std::string& compiler) {
    const CompileRequest& first = requests.front();
    CacheKey key{{"recipe", fmt::format("program {} {}", programRecipe, runtimeSourcesHash())},
                 {"compiler", compiler},
                 {"runtime", runtime == Runtime::StandIn ? "Kernelpad's" : "NVIDIA's"}};
    for (const CompileRequest& request : requests)
        key.insert(key.end(), {{"path", request.sourcePath}, {"source", sha256Hex(request.source)}});
    for (const Define& define : first.options.defines)
        key.push_back({"define", define.toString()});
    for (std::string& option : nvccOptions(first))
        key.push_back({"option", std::move(option)});
    for (const fs::path& folder : includeFoldersOf(first))
        key.push_back({"option", "--include-path=" + folder.string()});
    if (!std::ranges::all_of(first.options.extraOptions, isHarmlessOption))
        key.push_back({"working folder", first.workingFolder});
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "C_INCLUDE_PATH",
                             "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        if (const auto value = environmentVariable(name))
            key.push_back({"environment", fmt::format("{}={}", name, *value)});
    }
    return key;
}

/// The key does not know what such a library or file holds.
bool mayLinkOwnLibraries(const BuildOptions& options) {
    return !valuesOfOption(options, 'L', "library-path").empty() ||
           hasOption(options, {"Xlinker", "linker-options", "optf", "options-file"});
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
        std::packaged_task prepare([&, options = m_requests.front().options](const std::stop_token& ownStop) {
            return mainRuntimeObject(m_environment, m_compiler, m_runtime, options, ownStop);
        });
        const std::shared_future<Bytes> runtimeObject = prepare.get_future();
        std::jthread preparer(std::ref(prepare));
        const std::stop_callback forwardStop(m_stop, [&] { preparer.request_stop(); });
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
        for (const auto& object : m_objects)
            all.insert(all.end(), object->output().dependencies.begin(), object->output().dependencies.end());
        // Where two saw different texts at one path, both stay, and the entry can never be hit.
        std::ranges::sort(all, {}, [](const Dependency& each) { return std::tie(each.path, each.hash); });
        all.erase(std::unique(all.begin(), all.end()), all.end());
        return all;
    }

    bool isCacheable() const {
        const auto isDetermined = [](const auto& object) { return !object->output().uncacheableBecause; };
        return std::ranges::all_of(m_objects, isDetermined) && !mayLinkOwnLibraries(m_requests.front().options);
    }

private:
    bool learn(std::string_view log, const CompileRequest& request) {
        const std::size_t knownFolders = m_remedies.includeFolders().size();
        const bool isNew = m_remedies.learn(log, request, m_toolkit);
        const auto added = std::span(m_remedies.includeFolders()).subspan(knownFolders);
        for (CompileRequest& each : m_requests)
            each.options.includeFolders.insert(each.options.includeFolders.end(), added.begin(), added.end());
        return isNew;
    }

    bool compile() {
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

    LinkResult link(ByteView runtimeObject) const {
        LinkRequest request{m_environment,
                            m_compiler,
                            m_runtime,
                            runtimeObject,
                            linksSeparately(),
                            programOptions(m_requests.front(), m_remedies),
                            {},
                            m_objects.front()->folder().path(),
                            m_requests.front().workingFolder};
        for (const auto& object : m_objects)
            request.objects.push_back(object->file());
        LinkResult linked = linkProgram(request, m_stop);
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
        std::ranges::move(parseLinkErrors(linked.log), std::back_inserter(all));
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
};

} // namespace

ProgramBuild buildProgram(const Environment& environment, const ProgramSources& sources, const Target& target,
                          Runtime runtime, const std::stop_token& stop) {
    SourceFiles files(sources.unsavedFiles);
    std::vector<CompileRequest> requests = requestsFor(sources, target, files);
    const std::string compiler = nvccIdentity(environment.toolkit.required());
    const CacheKey key = programKey(requests, runtime, compiler);
    Cache cache(environment.cacheRoot);
    if (const CacheLookup lookup = sources.usesCache ? cache.find(key, files) : CacheLookup(); lookup.entry) {
        Build build = fromCacheEntry(*lookup.entry);
        std::vector<Diagnostic> diagnostics = build.diagnostics;
        return {std::move(build), std::move(diagnostics), true};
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
