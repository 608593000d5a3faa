#include "core/base/text.h"
#include "core/project/project_file.h"

#include <toml++/toml.h>

#include <sstream>

namespace kp {
namespace {

std::string tomlString(std::string_view text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(std::string(text)), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::string keyOf(std::string_view name) {
    const bool isAscii =
        std::all_of(name.begin(), name.end(), [](char each) { return static_cast<unsigned char>(each) < 0x80; });
    return isAscii && isIdentifier(name) ? std::string(name) : tomlString(name);
}

/// Writes keys in the order given, which a toml::table would sort. Blank values and empty tables are left out.
class Writer {
public:
    void startTable(std::string name) { m_pendingTable = std::move(name); }

    void raw(std::string_view key, std::string_view value) {
        if (!m_pendingTable.empty())
            m_text += fmt::format("\n[{}]\n", std::exchange(m_pendingTable, {}));
        m_text += fmt::format("{} = {}\n", keyOf(key), value);
    }

    void text(std::string_view key, std::string_view value) {
        if (!value.empty())
            raw(key, tomlString(value));
    }

    template <typename Value>
    void unlessDefault(std::string_view key, Value value, Value usual) {
        if (value == usual)
            return;
        if constexpr (NamedEnum<Value>)
            text(key, nameOf(value));
        else
            raw(key, fmt::format("{}", value));
    }

    template <typename Item, typename ToText>
    void list(std::string_view key, const std::vector<Item>& items, ToText toText) {
        std::vector<std::string> texts;
        texts.reserve(items.size());
        for (const Item& item : items)
            texts.push_back(tomlString(std::invoke(toText, item)));
        if (!texts.empty())
            raw(key, fmt::format("[{}]", join(texts, ", ")));
    }

    /// The next table of an array, which counts even when it is empty.
    void startItem(const std::string& name) {
        m_pendingTable.clear();
        m_text += fmt::format("\n[[{}]]\n", name);
    }

    void table(std::string name, const std::vector<NamedText>& items) {
        startTable(std::move(name));
        std::vector<NamedText> distinct; // TOML forbids a key twice.
        for (const NamedText& item : items)
            setText(distinct, item.name, item.text);
        for (const NamedText& item : distinct)
            text(item.name, item.text);
    }

    const std::string& result() const { return m_text; }

private:
    std::string m_text;
    std::string m_pendingTable;
};

/// What the first launch and the later steps have alike.
template <typename Setup>
void writeCall(Writer& writer, const Setup& setup) {
    writer.text("grid", setup.grid);
    writer.text("block", setup.block);
    writer.text("cluster", setup.cluster);
    writer.text("shared_bytes", setup.sharedBytes);
    writer.text("repeat", setup.repeat);
    writer.text("swap", setup.swap);
}

void writeLaunch(Writer& writer, const std::string& kernel, const LaunchSetup& setup) {
    const std::string table = "launch." + keyOf(kernel);
    writer.startTable(table);
    writer.text("signature", setup.signature);
    writeCall(writer, setup);
    writer.text("cycles", setup.cycles);
    writer.text("bytes_moved", setup.bytesMoved);
    writer.text("flops", setup.flops);
    writer.unlessDefault("seed", static_cast<std::int64_t>(setup.seed), std::int64_t{0});
    writer.text("reference", setup.check.reference);
    writer.text("baseline", setup.check.baseline);
    writer.text("rtol", setup.check.relativeTolerance);
    writer.text("atol", setup.check.absoluteTolerance);
    writer.table(table + ".variables", setup.variables);
    writer.table(table + ".sliders", setup.sliders);
    writer.table(table + ".arguments", setup.arguments);
    writer.table(table + ".symbols", setup.symbols);
    writer.table(table + ".expected", setup.check.expected);
    for (const StepSetup& step : setup.steps) {
        writer.startItem(table + ".steps");
        writer.text("kernel", step.kernel);
        writeCall(writer, step);
        writer.table(table + ".steps.arguments", step.arguments);
    }
}

} // namespace

std::string formatProject(const Project& project, const fs::path& file) {
    const fs::path folder = absolutePath(file).parent_path();
    const Project usual;
    Writer writer;
    writer.raw("format", std::to_string(projectFormatVersion));
    writer.text("source", pathFrom(folder, project.sourcePath).string());
    writer.text("kernel", project.kernel);

    const BuildOptions& build = project.build;
    writer.startTable("build");
    writer.list("defines", build.defines, &Define::toString);
    writer.list("include_folders", build.includeFolders,
                [&](const fs::path& each) { return pathFrom(folder, each).string(); });
    writer.list("targets", project.targets, &Target::name);
    writer.unlessDefault("compiler", build.compiler, usual.build.compiler);
    writer.unlessDefault("standard", build.standard, usual.build.standard);
    writer.unlessDefault("debug", build.isDebug, false);
    writer.unlessDefault("fast_math", build.usesFastMath, false);
    writer.unlessDefault("max_registers", build.maxRegisters, 0U);
    writer.list("options", build.extraOptions, std::identity());
    writer.list("instances", build.instances, std::identity());

    writer.startTable("jit");
    writer.unlessDefault("optimization_level", project.jit.optimizationLevel, usual.jit.optimizationLevel);
    writer.unlessDefault("max_registers", project.jit.maxRegisters, 0U);
    writer.unlessDefault("debug", project.jit.isDebug, false);

    writer.startTable("run");
    writer.unlessDefault("timer", project.timing.method, usual.timing.method);
    writer.unlessDefault("l2", project.timing.l2, usual.timing.l2);
    writer.unlessDefault("timeout_seconds", project.timeoutSeconds, usual.timeoutSeconds);

    writer.unlessDefault("fail_on_nan", project.failsOnNotFinite, false);

    Project moved = project;
    relocate(moved, folder);
    for (const auto& [kernel, setup] : moved.launches)
        writeLaunch(writer, kernel, setup);

    writer.startTable("tune");
    writer.list("where", project.tuning.restrictions, std::identity());
    writer.list("sizes", project.tuning.sizes, std::identity());
    writer.unlessDefault("budget", project.tuning.budget, 0U);
    writer.table("tune.sweep", project.tuning.sweeps);
    return writer.result();
}

void saveProject(const Project& project, const fs::path& file) {
    const std::string text = formatProject(project, file);
    parseProject(text, file); // A file that would not open again must not replace one that does.
    writeFileAtomically(file, asBytes(text));
}

} // namespace kp
