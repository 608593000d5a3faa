#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/project/project_file.h"
#include "core/source/text_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

namespace kp {
namespace {

/// Reads one table's keys by type, and refuses any that nobody asked for: a misspelt key must not pass in silence,
/// nor vanish at the next save.
class Section {
public:
    Section(const toml::table& table, const fs::path& file) : m_table(table), m_file(file) {}

    Error problemAt(const toml::node& node, std::string_view problem) const {
        return badInput("{}:{}: {}", m_file.string(), node.source().begin.line, problem);
    }

    /// Calls `use(node)` if the key is there, and gives an Error from it the key's line.
    template <typename Use>
    void with(std::string_view key, Use use) {
        m_known.insert(std::string(key));
        const toml::node* node = m_table.get(key);
        try {
            if (node != nullptr)
                use(*node);
        } catch (const Error& error) {
            throw problemAt(*node, fmt::format("{}: {}", key, error.what()));
        }
    }

    template <typename Value>
    void read(std::string_view key, Value& target) {
        with(key, [&](const toml::node& node) { target = as<Value>(node); });
    }

    template <typename Item, typename Parse>
    void readList(std::string_view key, std::vector<Item>& target, Parse parse) {
        with(key, [&](const toml::node& node) {
            if (!node.is_array())
                throw badInput(R"(A list is needed, as in ["a", "b"].)");
            for (const toml::node& item : *node.as_array())
                target.push_back(parse(as<std::string>(item)));
        });
    }

    template <typename Use>
    void section(std::string_view key, Use use) {
        with(key, [](const toml::node& node) {
            if (!node.is_table())
                throw badInput("A table is needed.");
        });
        if (const toml::table* table = m_table.get_as<toml::table>(key)) {
            Section inner(*table, m_file);
            use(inner);
            inner.refuseUnknownKeys();
        }
    }

    template <typename Use>
    void sections(std::string_view key, Use use) {
        with(key, [&](const toml::node& node) {
            if (!node.is_array_of_tables())
                throw badInput("Tables in double brackets are needed, as in [[launch.NAME.{}]].", key);
        });
        if (const toml::array* tables = m_table.get_as<toml::array>(key)) {
            for (const toml::node& table : *tables) {
                Section inner(*table.as_table(), m_file);
                use(inner);
                inner.refuseUnknownKeys();
            }
        }
    }

    void readTable(std::string_view key, std::vector<NamedText>& target) {
        section(key, [&](Section& inner) { inner.readNamedTexts(target); });
    }

    /// In the order of the file, which the table does not keep.
    std::vector<std::string> keys() const {
        std::vector<std::pair<toml::source_position, std::string>> placed;
        for (const auto& [key, node] : m_table)
            placed.emplace_back(node.source().begin, key.str());
        std::sort(placed.begin(), placed.end());
        std::vector<std::string> names;
        names.reserve(placed.size());
        for (auto& [position, name] : placed)
            names.push_back(std::move(name));
        return names;
    }

    /// An unquoted `box.low = 1` is a nested table to TOML, and means the same here as `"box.low" = 1`.
    void readNamedTexts(std::vector<NamedText>& target, const std::string& prefix = "") {
        for (const std::string& key : keys()) {
            if (m_table.get(key)->is_table())
                section(key, [&](Section& inner) { inner.readNamedTexts(target, prefix + key + '.'); });
            else
                with(key, [&](const toml::node& node) { setText(target, prefix + key, expression(node)); });
        }
    }

    void readExpression(std::string_view key, std::string& target) {
        with(key, [&](const toml::node& node) { target = expression(node); });
    }

    void refuseUnknownKeys() const {
        for (const auto& [key, node] : m_table) {
            if (!m_known.contains(std::string(key.str()))) {
                throw problemAt(node, fmt::format("There is no setting {} here. There are: {}.", quote(key.str()),
                                                  fmt::join(m_known, ", ")));
            }
        }
    }

private:
    template <typename Value>
    static Value as(const toml::node& node) {
        if constexpr (NamedEnum<Value>) {
            std::vector<std::string> names;
            for (const auto& [value, name] : enumNames(Value{}))
                names.emplace_back(name);
            if (const auto value = enumNamed<Value>(node.value_or(std::string())))
                return *value;
            throw badInput("It must be one of {}.", join(names, ", "));
        } else {
            constexpr bool isBool = std::is_same_v<Value, bool>;
            const auto value = node.value<Value>();
            if (value && node.is_boolean() == isBool)
                return *value;
            constexpr bool isText = std::is_same_v<Value, std::string>;
            throw badInput("It must be {}.",
                           isText ? "text in quotes" : (isBool ? "true or false" : "a number from 0"));
        }
    }

    /// Text, or the plain number, truth value or list that a person would write instead.
    static std::string expression(const toml::node& node) {
        if (const toml::array* list = node.as_array()) {
            std::vector<std::string> items;
            for (const toml::node& item : *list)
                items.push_back(item.is_array() ? '{' + expression(item) + '}' : expression(item));
            return join(items, ", ");
        }
        if (node.is_boolean())
            return as<bool>(node) ? "true" : "false";
        if (node.is_integer())
            return std::to_string(as<std::int64_t>(node));
        return node.is_floating_point() ? fmt::format("{:#}", as<double>(node)) : as<std::string>(node);
    }

    const toml::table& m_table;
    const fs::path& m_file;
    std::set<std::string> m_known;
};

std::string asIs(std::string text) {
    return text;
}

void readBuild(Section& build, Project& project) {
    BuildOptions& options = project.build;
    build.readList("defines", options.defines, Define::parse);
    build.readList("include_folders", options.includeFolders,
                   [&](const std::string& folder) { return absolutePath(project.folder / folder); });
    build.readList("targets", project.targets, Target::parse);
    build.read("compiler", options.compiler);
    build.read("standard", options.standard);
    build.read("debug", options.isDebug);
    build.read("fast_math", options.usesFastMath);
    build.read("max_registers", options.maxRegisters);
    build.readList("options", options.extraOptions, asIs);
    build.readList("instances", options.instances, asIs);
}

/// What the first launch and the later steps have alike.
template <typename Setup>
void readCall(Section& call, Setup& setup) {
    call.readExpression("grid", setup.grid);
    call.readExpression("block", setup.block);
    call.readExpression("cluster", setup.cluster);
    call.readExpression("shared_bytes", setup.sharedBytes);
    call.readExpression("repeat", setup.repeat);
    call.readExpression("swap", setup.swap);
    call.readTable("arguments", setup.arguments);
}

void readLaunch(Section& launch, LaunchSetup& setup) {
    launch.read("signature", setup.signature);
    readCall(launch, setup);
    launch.readExpression("cycles", setup.cycles);
    launch.readExpression("bytes_moved", setup.bytesMoved);
    launch.readExpression("flops", setup.flops);
    auto seed = static_cast<std::int64_t>(setup.seed); // TOML's integers are signed.
    launch.read("seed", seed);
    setup.seed = static_cast<std::uint64_t>(seed);
    launch.read("reference", setup.check.reference);
    launch.read("baseline", setup.check.baseline);
    launch.readExpression("rtol", setup.check.relativeTolerance);
    launch.readExpression("atol", setup.check.absoluteTolerance);
    launch.readTable("variables", setup.variables);
    launch.readTable("sliders", setup.sliders);
    launch.readTable("symbols", setup.symbols);
    launch.readTable("expected", setup.check.expected);
    launch.sections("steps", [&](Section& step) {
        step.read("kernel", setup.steps.emplace_back().kernel);
        readCall(step, setup.steps.back());
    });
}

Project readProject(Section& top, const fs::path& file) {
    unsigned format = 0;
    top.read("format", format);
    if (format == 0)
        throw badInput("{} is not a Kernelpad project: it lacks the line 'format = 1'.", file.string());
    if (format > projectFormatVersion)
        throw badInput("{} has format {}, which needs a later Kernelpad.", file.string(), format);
    std::string source;
    top.read("source", source);
    if (source.empty())
        throw badInput(R"({} names no source. Add a line such as: source = "kernel.cu")", file.string());

    Project project{.folder = absolutePath(file).parent_path()};
    project.sourcePath = absolutePath(project.folder / source);
    top.read("kernel", project.kernel);
    top.section("build", [&](Section& build) { readBuild(build, project); });
    top.section("jit", [&](Section& jit) {
        jit.read("optimization_level", project.jit.optimizationLevel);
        jit.read("max_registers", project.jit.maxRegisters);
        jit.read("debug", project.jit.isDebug);
    });
    top.section("run", [&](Section& run) {
        run.read("timer", project.timing.method);
        run.read("l2", project.timing.l2);
        run.read("fail_on_nan", project.failsOnNotFinite);
        run.read("timeout_seconds", project.timeoutSeconds);
        run.with("timeout_seconds", [&](const toml::node&) { validateTimeout(project.timeoutSeconds); });
    });
    top.section("launch", [&](Section& launches) {
        for (const std::string& kernel : launches.keys())
            launches.section(kernel, [&](Section& launch) { readLaunch(launch, project.launches[kernel]); });
    });
    top.section("tune", [&](Section& tune) {
        tune.readList("where", project.tuning.restrictions, asIs);
        tune.readList("sizes", project.tuning.sizes, asIs);
        tune.read("budget", project.tuning.budget);
        tune.readTable("sweep", project.tuning.sweeps);
    });
    top.refuseUnknownKeys();
    return project;
}

/// toml++ limits the nesting of values but not of dotted keys, and walks its tables recursively. A key lies on one
/// line, so bounding a line's dots bounds the depth.
void refuseDeepKeys(std::string_view text, const fs::path& file) {
    constexpr std::ptrdiff_t mostDots = 10'000;
    for (const std::string_view line : splitLines(text)) {
        if (std::count(line.begin(), line.end(), '.') > mostDots)
            throw badInput("{} has a line with more than the limit of {}.", file.string(), counted(mostDots, "dot"));
    }
}

} // namespace

bool isProjectFile(const fs::path& path) {
    return toLower(path.extension().native()) == ".kpad";
}

Project parseProject(std::string_view text, const fs::path& file) {
    refuseDeepKeys(text, file);
    try {
        const toml::table table = toml::parse(text);
        Section top(table, file);
        return readProject(top, file);
    } catch (const toml::parse_error& error) {
        throw badInput("{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
}

Project openProject(const fs::path& file) {
    if (!isProjectFile(file))
        return Project::forSource(file);
    return parseProject(readTextFile(file, limits::projectBytes).text, file);
}

} // namespace kp
