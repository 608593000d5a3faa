#include "core/setup/launch_setup.h"

#include <algorithm>

namespace kp {
namespace {

std::string labelOf(SetupField field, const std::string& name) {
    constexpr auto labels = std::to_array<std::string_view>({"Grid",
                                                             "Block",
                                                             "Cluster",
                                                             "Shared memory",
                                                             "Variable",
                                                             "Argument",
                                                             "Bytes moved",
                                                             "FLOPs",
                                                             "Signature",
                                                             "Device variable",
                                                             "Slider",
                                                             "Repeat",
                                                             "Swap",
                                                             "Step",
                                                             "Cycles",
                                                             "Expected",
                                                             "Reference",
                                                             "Baseline",
                                                             "Relative tolerance",
                                                             "Absolute tolerance"});
    return fmt::format("{}{}{}", labels.at(static_cast<std::size_t>(field)), name.empty() ? "" : " ", name);
}

} // namespace

const std::string* findText(const std::vector<NamedText>& list, std::string_view name) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const NamedText& each) { return each.name == name; });
    return found == list.end() ? nullptr : &found->text;
}

void setText(std::vector<NamedText>& list, std::string_view name, std::string text) {
    for (NamedText& each : list) {
        if (each.name == name) {
            each.text = std::move(text);
            return;
        }
    }
    list.push_back({std::string(name), std::move(text)});
}

SetupError::SetupError(SetupField field, std::string name, std::string problem)
    : Error(ErrorKind::BadInput, fmt::format("{}: {}", labelOf(field, name), problem)), m_field(field),
      m_name(std::move(name)), m_problem(std::move(problem)) {}

} // namespace kp
