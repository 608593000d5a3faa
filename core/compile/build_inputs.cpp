#include "core/compile/build_inputs.h"

#include "core/base/text.h"
#include "core/cache/layout.h"
#include "core/toolkit/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kp {
namespace {

using Texts = std::vector<std::string>;

template <typename Value>
using Field = std::pair<std::string_view, Value BuildInputs::*>;

constexpr std::array<Field<std::string>, 12> textFields{{{"key", &BuildInputs::keyHash},
                                                         {"entry", &BuildInputs::entryFileName},
                                                         {"path", &BuildInputs::sourcePath},
                                                         {"source", &BuildInputs::sourceHash},
                                                         {"recipe", &BuildInputs::recipe},
                                                         {"compiler", &BuildInputs::compiler},
                                                         {"working folder", &BuildInputs::workingFolder},
                                                         {"target", &BuildInputs::target},
                                                         {"std", &BuildInputs::standard},
                                                         {"debug", &BuildInputs::debugging},
                                                         {"fast math", &BuildInputs::fastMath},
                                                         {"registers", &BuildInputs::maxRegisters}}};

constexpr std::array<Field<Texts>, 5> listFields{{{"define", &BuildInputs::defines},
                                                  {"include", &BuildInputs::includeFolders},
                                                  {"option", &BuildInputs::extraOptions},
                                                  {"instance", &BuildInputs::instances},
                                                  {"variable", &BuildInputs::variables}}};

template <typename Value, std::size_t Count>
Value* memberNamed(BuildInputs& inputs, const std::array<Field<Value>, Count>& fields, std::string_view name) {
    const auto field = std::find_if(fields.begin(), fields.end(), [&](const auto& each) { return each.first == name; });
    return field == fields.end() ? nullptr : &(inputs.*field->second);
}

std::string_view takeText(std::string_view& rest) {
    const std::string_view text = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return text;
}

Texts lackedBy(const Texts& others, Texts texts) {
    std::erase_if(texts, [&](const std::string& each) { return std::count(others.begin(), others.end(), each) > 0; });
    return texts;
}

std::string_view nameIn(std::string_view setting) {
    return setting.substr(0, setting.find('='));
}

std::string_view valueIn(std::string_view define) {
    const std::string_view rest = define.substr(nameIn(define).size());
    return rest.empty() ? "(no value)" : (rest == "=" ? "(empty)" : rest.substr(1));
}

enum class ListKind { Define, IncludeFolder, Option, Instance };

/// One item that took the place of another is one difference.
void describeList(ListKind kind, const Texts& earlier, const Texts& now, Texts& phrases) {
    if (earlier == now)
        return;
    constexpr std::array<std::string_view, 4> nouns{"define", "include folder", "option", "instance"};
    const std::string_view noun = nouns.at(static_cast<std::size_t>(kind));
    const std::string prefix = kind == ListKind::Define ? "" : std::string(noun) + ' ';
    Texts gone = lackedBy(now, earlier);
    const Texts added = lackedBy(earlier, now);
    if (gone.empty() && added.empty())
        phrases.push_back(fmt::format("the {}s are {}", noun,
                                      earlier.size() == now.size() ? "in another order" : "repeated differently"));
    const bool isKnownByName = kind == ListKind::Define || kind == ListKind::Option;
    for (const std::string& item : added) {
        const auto replaced = std::find_if(gone.begin(), gone.end(), [&](const std::string& each) {
            return !isKnownByName || nameIn(each) == nameIn(item);
        });
        if (replaced == gone.end()) {
            phrases.push_back(prefix + item + " is new");
            continue;
        }
        phrases.push_back(kind == ListKind::Define
                              ? fmt::format("{} {} -> {}", nameIn(item), valueIn(*replaced), valueIn(item))
                              : fmt::format("{}{} -> {}", prefix, *replaced, item));
        gone.erase(replaced);
    }
    for (const std::string& item : gone)
        phrases.push_back(prefix + item + " is gone");
}

std::string describeCompilers(std::string_view earlier, std::string_view now) {
    if (releaseIn(earlier) == releaseIn(now))
        return fmt::format("another build of {}", releaseIn(now));
    const std::string_view product = now.substr(0, now.find(' ') + 1);
    return fmt::format("{} -> {}", releaseIn(earlier),
                       releaseIn(now).substr(earlier.starts_with(product) ? product.size() : 0));
}

} // namespace

BuildInputs inputsOf(const CacheKey& key, const Target& target, const BuildOptions& options) {
    BuildInputs inputs{.keyHash = hashKey(key),
                       .target = target.name(),
                       .standard = std::string(nameOf(options.standard)),
                       .debugging = options.isDebug ? "on" : "off",
                       .fastMath = options.usesFastMath ? "on" : "off",
                       .maxRegisters = options.maxRegisters == 0 ? "none" : std::to_string(options.maxRegisters),
                       .includeFolders = {options.includeFolders.begin(), options.includeFolders.end()},
                       .extraOptions = options.extraOptions,
                       .instances = options.instances};
    for (const Define& define : options.defines)
        inputs.defines.push_back(define.toString());
    for (const KeyField& field : key) { // The key labels the path, source, recipe, compiler and folder as we do.
        if (std::string* member = memberNamed(inputs, textFields, field.label))
            *member = field.value;
        // The one that was asked for, where the source made its build take another.
        if (constexpr std::string_view option = "--gpu-architecture="; field.value.starts_with(option))
            inputs.target = field.value.substr(option.size());
        if (field.label == "environment")
            inputs.variables.push_back(field.value);
    }
    return inputs;
}

BuildInputs inputsOf(const EntryHead& head, const Build& build) {
    BuildInputs inputs = inputsOf(head.key, build.target, build.options);
    inputs.entryFileName = entryPath({}, head).filename();
    constexpr std::int64_t latestSecond = UINT32_MAX;
    inputs.builtAt = std::chrono::seconds(std::clamp<std::int64_t>(head.summary.createdAt, 0, latestSecond));
    std::set<fs::path> headers(build.headers.begin(), build.headers.end());
    std::set<fs::path> names; // Spares resolving the paths of a toolkit's two thousand headers.
    for (const fs::path& header : headers)
        names.insert(header.filename());
    constexpr std::size_t mostHeaders = 200;
    for (const Dependency& dependency : head.dependencies) {
        if (!dependency.isText() || !names.contains(fs::path(dependency.path).filename()))
            continue;
        if (inputs.headers.size() < mostHeaders && headers.erase(absolutePath(dependency.path)) > 0)
            inputs.headers.push_back(dependency);
    }
    return inputs;
}

Bytes encodeInputs(const BuildInputs& inputs) {
    std::string record;
    const auto add = [&](std::string_view name, std::string_view value) {
        if (!value.empty())
            record.append(name).append(1, '\0').append(value.substr(0, value.find('\0'))).append(1, '\0');
    };
    add("time", std::to_string(inputs.builtAt.count()));
    for (const auto& [name, member] : textFields)
        add(name, inputs.*member);
    for (const auto& [name, member] : listFields) {
        for (const std::string& value : inputs.*member)
            add(name, value);
    }
    for (const Dependency& header : inputs.headers)
        add("header", header.hash + ' ' + header.path);
    return {record.begin(), record.end()};
}

std::optional<BuildInputs> decodeInputs(ByteView record) {
    BuildInputs inputs;
    for (std::string_view rest = asText(record); !rest.empty();) {
        const std::string_view name = takeText(rest);
        const std::string_view value = takeText(rest);
        if (std::string* text = memberNamed(inputs, textFields, name)) {
            *text = value;
        } else if (Texts* list = memberNamed(inputs, listFields, name)) {
            list->emplace_back(value);
        } else if (name == "time") {
            inputs.builtAt = std::chrono::nanoseconds(parseUnsigned(value).value_or(0));
        } else if (const auto space = value.find(' '); name == "header" && space != std::string_view::npos) {
            inputs.headers.push_back({std::string(value.substr(space + 1)), std::string(value.substr(0, space))});
        }
    }
    if (!isEntryId(inputs.keyHash) || !EntryName::parse(inputs.entryFileName))
        return std::nullopt;
    return inputs;
}

Texts describeDifferences(const BuildInputs& earlier, const BuildInputs& now) {
    Texts phrases;
    const auto describeValue = [&](std::string_view prefix, std::string BuildInputs::*member) {
        if (earlier.*member != now.*member)
            phrases.push_back(fmt::format("{}{} -> {}", prefix, earlier.*member, now.*member));
    };
    if (earlier.sourceHash != now.sourceHash)
        phrases.push_back(now.sourcePath.substr(now.sourcePath.rfind('/') + 1) + " changed");
    describeList(ListKind::Define, earlier.defines, now.defines, phrases);
    describeValue("", &BuildInputs::target);
    if (earlier.compiler != now.compiler)
        phrases.push_back(describeCompilers(earlier.compiler, now.compiler));
    describeValue("", &BuildInputs::standard);
    if (earlier.debugging != now.debugging)
        phrases.push_back("debug " + now.debugging);
    if (earlier.fastMath != now.fastMath)
        phrases.push_back("fast math " + now.fastMath);
    describeValue("register cap ", &BuildInputs::maxRegisters);
    describeList(ListKind::IncludeFolder, earlier.includeFolders, now.includeFolders, phrases);
    describeList(ListKind::Option, earlier.extraOptions, now.extraOptions, phrases);
    describeList(ListKind::Instance, earlier.instances, now.instances, phrases);
    describeList(ListKind::Define, earlier.variables, now.variables, phrases);
    if (!earlier.workingFolder.empty() && !now.workingFolder.empty()) // It comes and goes with an option.
        describeValue("working folder ", &BuildInputs::workingFolder);
    if (earlier.recipe != now.recipe)
        phrases.emplace_back("another version of Kernelpad");
    return phrases;
}

} // namespace kp
