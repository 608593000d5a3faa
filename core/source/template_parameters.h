#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kp {

struct TemplateParameter {
    std::string name;
    std::string fallback; ///< Its default, or empty.
};

/// Reads "int N = 4".
TemplateParameter parseTemplateParameter(std::string_view text);
/// Of the first function template of this name in the text; none where there is no such template.
std::vector<TemplateParameter> templateParametersOf(std::string_view source, std::string_view function);

} // namespace kp
