#include "core/compile/builder.h"

#include "core/base/background_task.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compile/build_history.h"
#include "core/compile/cached_builds.h"
#include "core/compile/kernel_list.h"
#include "core/compile/miss_reasons.h"
#include "core/source/kernel_bodies.h"
#include "core/toolkit/cutlass.h"

#include <algorithm>
#include <future>

namespace kp {
namespace {

/// Raise this when Kernelpad would describe the same compile differently, so that older entries miss.
constexpr std::string_view recipeVersion = "10";

constexpr int retriesAfterSave = 2;

/// Adds what `target` lacks. Returns false, changing nothing, when the two saw different contents at one path.
bool mergeDependencies(std::vector<Dependency>& target, std::span<const Dependency> other) {
    std::unordered_map<std::string_view, std::string_view> hashes;
    for (const Dependency& dependency : target)
        hashes.emplace(dependency.path, dependency.hash);
    std::vector<Dependency> added;
    for (const Dependency& dependency : other) {
        const auto known = hashes.find(dependency.path);
        if (known == hashes.end())
            added.push_back(dependency);
        else if (known->second != dependency.hash)
            return false;
    }
    target.insert(target.end(), added.begin(), added.end());
    return true;
}

/// NVRTC describes a struct only where some code looks inside it, so an edit to a body can complete such a type.
bool isIncomplete(const Type& type) {
    if (type.kind == TypeKind::Opaque)
        return type.size == 0 && !type.name.ends_with("void") && type.name != "function";
    return std::any_of(type.members.begin(), type.members.end(),
                       [](const Member& each) { return isIncomplete(each.type); });
}

bool hasIncompleteType(const ParameterLists::value_type& list) {
    return std::any_of(list.second.begin(), list.second.end(),
                       [](const Parameter& each) { return isIncomplete(each.type); });
}

/// Whether an option bears only on how code is optimised or assembled, or on which warnings are errors.
bool isBesideTheTypes(std::string_view option) {
    const std::string_view name = trim(option).substr(0, trim(option).find_first_of("= "));
    constexpr std::array endings{"-Xptxas", "-ptxas-options", "-maxrregcount", "-dopt", "-Werror", "-warning-as-error"};
    return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

/// For a compile that only adds to a build: -G can run out of time or memory where the build itself does not.
CompileOutput compileOrFail(Compiler& compiler, const CompileRequest& request, const std::stop_token& stop) {
    try {
        return compiler.compile(request, stop);
    } catch (const Error& failure) {
        if (failure.kind() == ErrorKind::Cancelled)
            throw;
        log::warning("The compile that names parameters failed. {}", failure.what());
        return {};
    }
}

Diagnostic warning(std::string message) {
    return {.severity = Severity::Warning, .message = std::move(message)};
}

} // namespace

Builder::Builder(Toolkit toolkit, const fs::path& cacheRoot, Compiler& compiler, Compiler& namingCompiler)
    : m_toolkit(std::move(toolkit)), m_compilerIdentity(compilerIdentity(m_toolkit)), m_cache(cacheRoot),
      m_compiler(compiler), m_namingCompiler(namingCompiler) {}

const std::string& Builder::identityOf(CompilerKind compiler) const {
    if (compiler == CompilerKind::Nvcc && m_nvccIdentity.empty())
        m_nvccIdentity = nvccIdentity(m_toolkit);
    return compiler == CompilerKind::Nvcc ? m_nvccIdentity : m_compilerIdentity;
}

CacheKey Builder::keyOf(const CompileRequest& request) const {
    return buildKey(std::string(recipeVersion), identityOf(request.options.compiler), {&request, 1}, m_toolkit);
}

std::string Builder::fingerprintOf(const CompileRequest& request) const {
    const CompileRequest outline{request.sourcePath, withoutKernelBodies(request.source), request.target,
                                 request.options, request.workingFolder};
    return hashKey(keyOf(outline));
}

BuildResult Builder::build(const CompileRequest& request, CachePolicy policy, const std::stop_token& stop) {
    const Stopwatch watch;
    const bool usesCache = policy != CachePolicy::Off;
    validate(request.options);
    if (request.source.size() > limits::sourceBytes)
        throw badInput("The source is over the limit of {}.", formatBytes(limits::sourceBytes));

    const CacheKey key = keyOf(request);
    Miss miss{SourceFiles(request.unsavedHeaders)};
    std::optional<BuildResult> hit = usesCache ? findWithoutInstances(request, policy) : std::nullopt;
    if (usesCache && !hit)
        hit = findCached(request, key, policy, miss);
    if (hit) {
        hit->milliseconds = watch.milliseconds();
        return std::move(*hit);
    }

    // This thread only waits for the compiler, so a long history adds nothing to the time of a miss.
    std::future<std::vector<std::string>> reasons;
    if (usesCache)
        reasons = std::async(std::launch::async, [&] { return explain(request, key, miss); });
    BuildResult result{.target = request.target, .cacheUse = usesCache ? CacheUse::Miss : CacheUse::Off};
    const Stopwatch compileWatch;
    CompileOutput output = compileAndName(request, stop);
    for (int retry = 0; retry < retriesAfterSave && output.uncacheableBecause == headerWasSaved; ++retry)
        output = compileAndName(request, stop);
    const double compileMilliseconds = compileWatch.milliseconds();
    if (usesCache)
        result.missReasons = reasons.get();
    if (output.succeeded && !output.hasNamedParameters) {
        const bool isUnsteady = output.uncacheableBecause == headerWasSaved;
        output.diagnostics.push_back(
            warning(fmt::format("parameter names and types are unknown, because {}",
                                isUnsteady ? headerWasSaved : "the source does not compile the same way with -G")));
    }
    result.log = output.log;
    result.report = output.report;
    result.diagnostics = output.diagnostics;
    if (!output.succeeded)
        result.dependencies = output.dependencies;
    if (output.succeeded) {
        const auto uncacheableBecause = output.uncacheableBecause;
        std::vector<Dependency> dependencies = output.dependencies;
        Build build = assemble(request, key, std::move(output));
        build.compileMilliseconds = compileMilliseconds;
        result.target = build.target;
        if (uncacheableBecause && usesCache) {
            result.missReasons = {"not cached, because " + *uncacheableBecause};
            result.whyNotStored = fmt::format("The build is not cached, because {}.", *uncacheableBecause);
        } else if (policy == CachePolicy::Draft) {
            m_cache.keepDraft(toCacheEntry(build, key, std::move(dependencies)));
            result.isDraft = true;
        } else if (usesCache) {
            store(toCacheEntry(build, key, std::move(dependencies)), build, result);
        }
        result.build = std::make_shared<const Build>(std::move(build));
    }
    result.milliseconds = watch.milliseconds();
    log::info("Compiled {} for {} in {}: {}", request.sourcePath.string(), request.target.name(),
              formatMilliseconds(result.milliseconds), result.build ? result.build->id : "failed");
    return result;
}

std::optional<BuildResult> Builder::findCached(const CompileRequest& request, const CacheKey& key, CachePolicy policy,
                                               Miss& miss) {
    const bool wantsDraft = policy == CachePolicy::Draft;
    CachedBuild cached(wantsDraft ? m_cache.findUncounted(key, miss.files) : m_cache.find(key, miss.files));
    const CacheLookup& lookup = cached.lookup;
    miss.damage = cached.damage;
    miss.changedHeaders = lookup.changedHeaders;
    if (!cached.build)
        return std::nullopt;
    auto build = std::make_shared<const Build>(std::move(*cached.build));
    remember({fingerprintOf(request), lookup.entry->head.dependencies, parameterListsOf(build->kernels),
              variablesOf(build->kernels)});
    BuildResult result{.target = build->target,
                       .build = build,
                       .diagnostics = build->diagnostics,
                       .log = build->log,
                       .cacheUse = CacheUse::Hit,
                       .isFromMemory = lookup.isFromMemory,
                       .isDraft = lookup.isDraft && wantsDraft,
                       .report = build->report};
    if (lookup.isDraft && !wantsDraft)
        store(*lookup.entry, *build, result);
    return result;
}

/// The source's own host code may have made every instance that the request names.
std::optional<BuildResult> Builder::findWithoutInstances(CompileRequest request, CachePolicy policy) {
    const std::vector<std::string> instances = std::exchange(request.options.instances, {});
    if (instances.empty())
        return std::nullopt;
    const CacheKey key = keyOf(request);
    Miss miss{SourceFiles(request.unsavedHeaders)};
    const CachedBuild plain(m_cache.findUncounted(key, miss.files));
    const auto isBuilt = [&](const std::string& instance) {
        return std::ranges::any_of(plain.build.value().kernels,
                                   [&](const Kernel& kernel) { return isCalled(kernel, instance); });
    };
    return plain.build && std::ranges::all_of(instances, isBuilt) ? findCached(request, key, policy, miss)
                                                                  : std::nullopt;
}

std::vector<std::string> Builder::explain(const CompileRequest& request, const CacheKey& key, Miss& miss) const {
    if (!miss.damage.empty())
        return {miss.damage};
    auto reasons = explainMiss(m_cache.root(), inputsOf(key, request.target, request.options), miss.files);
    if (reasons.empty())
        reasons = miss.changedHeaders;
    if (reasons.empty())
        reasons = {"first build of " + request.sourcePath.filename().string()};
    return reasons;
}

void Builder::store(CacheEntry entry, const Build& build, BuildResult& result) {
    BuildInputs inputs = inputsOf(entry.head, build);
    inputs.builtAt = std::chrono::system_clock::now().time_since_epoch();
    if (auto problem = m_cache.store(std::move(entry))) {
        result.whyNotStored = *problem;
        result.diagnostics.push_back(warning(std::move(*problem)));
    } else {
        BuildHistory(m_cache.root()).add(inputs);
    }
}

CompileOutput Builder::compileAndName(const CompileRequest& request, const std::stop_token& stop) {
    const std::string fingerprint = fingerprintOf(request);

    const bool namesItself = request.options.isDebug && !request.target.isPtx;
    const auto findNames = [&](const std::stop_token& ownStop) {
        std::optional<KnownNames> known = recall(fingerprint, request);
        return known ? known : compileForNames(request, ownStop);
    };
    std::optional<BackgroundTask<std::optional<KnownNames>>> naming;
    if (!namesItself)
        naming.emplace(findNames, stop);

    CompileOutput output = m_compiler.compile(request, stop);
    if (!output.succeeded || output.hasNamedParameters)
        return output;
    std::optional<KnownNames> names = naming ? naming->get() : recall(fingerprint, request);

    const auto apply = [&] {
        return names && mergeDependencies(output.dependencies, names->dependencies) &&
               nameParameters(output.kernels, names->lists) &&
               (nameVariables(output, names->variables) || names->isFromWholeText);
    };
    output.hasNamedParameters = apply();
    // The names came from other text than was compiled, or a free option took them out of a debug build.
    if (!output.hasNamedParameters && (names || namesItself)) {
        names = compileForNames(request, stop, true);
        output.hasNamedParameters = apply();
    }
    if (output.hasNamedParameters) {
        remember({fingerprint, output.dependencies, std::move(names->lists), std::move(names->variables)});
        return output;
    }
    const bool wasHeaderSaved = names && !mergeDependencies(output.dependencies, names->dependencies);
    output.uncacheableBecause = wasHeaderSaved ? headerWasSaved : "its parameters could not be named";
    return output;
}

std::optional<Builder::KnownNames> Builder::compileForNames(CompileRequest request, const std::stop_token& stop,
                                                            bool needsWholeText) {
    // The source must declare the same types as it does for the build itself.
    const std::vector<std::string> words = compilerOptions(request, m_toolkit);
    const auto asksForDebug = [](const std::string& word) { return word == "-G" || word == "--device-debug"; };
    if (std::none_of(words.begin(), words.end(), asksForDebug))
        request.options.extraOptions.emplace_back("--undefine-macro=__CUDACC_DEBUG__");
    request.target.isPtx = false;
    request.options.isDebug = true;
    request.options.maxRegisters = 0;
    std::erase_if(request.options.extraOptions, isBesideTheTypes);
    const bool isSlowToDebug = mentionsCutlass(request.source);
    if (!needsWholeText && (request.isOneOfMany || isSlowToDebug)) {
        CompileRequest withoutBodies = request;
        withoutBodies.source = withStubsForKernels(request.source);
        CompileOutput output = compileOrFail(m_namingCompiler, withoutBodies, stop);
        ParameterLists lists = parameterListsOf(output.kernels);
        if (output.hasNamedParameters && (isSlowToDebug || std::none_of(lists.begin(), lists.end(), hasIncompleteType)))
            return KnownNames{
                {}, std::move(output.dependencies), std::move(lists), variablesOf(output.kernels), isSlowToDebug};
    }
    CompileOutput output = compileOrFail(m_namingCompiler, request, stop);
    if (!output.hasNamedParameters) {
        // Some code assembles only once it is optimised: an unused array that is too large, say.
        const std::string whole = std::exchange(request.source, withStubsForKernels(request.source));
        if (request.source != whole)
            output = compileOrFail(m_namingCompiler, request, stop);
    }
    if (!output.hasNamedParameters)
        return std::nullopt;
    return KnownNames{
        {}, std::move(output.dependencies), parameterListsOf(output.kernels), variablesOf(output.kernels), true};
}

std::optional<Builder::KnownNames> Builder::recall(const std::string& fingerprint,
                                                   const CompileRequest& request) const {
    SourceFiles files(request.unsavedHeaders);
    const auto known = std::find_if(m_knownNames.begin(), m_knownNames.end(), [&](const KnownNames& names) {
        return names.fingerprint == fingerprint &&
               std::all_of(names.dependencies.begin(), names.dependencies.end(),
                           [&](const Dependency& each) { return files.isUnchanged(each); });
    });
    return known != m_knownNames.end() ? std::optional(*known) : std::nullopt;
}

void Builder::remember(KnownNames names) {
    constexpr std::size_t mostKept = 16;
    if (std::any_of(names.lists.begin(), names.lists.end(), hasIncompleteType))
        return;
    std::erase_if(m_knownNames, [&](const KnownNames& each) { return each.fingerprint == names.fingerprint; });
    m_knownNames.push_front(std::move(names));
    m_knownNames.resize(std::min(m_knownNames.size(), mostKept));
}

Build Builder::assemble(const CompileRequest& request, const CacheKey& key, CompileOutput output) const {
    Build build{.id = entryId(key, output.dependencies),
                .target = output.neededTarget.value_or(request.target),
                .compiler = std::string(releaseIn(identityOf(request.options.compiler))),
                .sourcePath = request.sourcePath,
                .source = request.source,
                .options = request.options,
                .cubin = std::move(output.cubin),
                .ptx = std::move(output.ptx),
                .log = std::move(output.log),
                .diagnostics = std::move(output.diagnostics),
                .kernels = std::move(output.kernels),
                .report = std::move(output.report)};
    addUserHeaders(output, m_toolkit, build);
    return build;
}

} // namespace kp
