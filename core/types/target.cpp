#include "core/types/target.h"

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace kp {

Target Target::parse(std::string_view text) {
    const std::string lower = toLower(trim(text));
    std::string_view rest = lower;
    Target target;
    target.isPtx = rest.starts_with("compute_");
    if (target.isPtx || rest.starts_with("sm_"))
        rest.remove_prefix(rest.find('_') + 1);
    if (rest.ends_with('a') || rest.ends_with('f')) {
        target.variant = rest.back();
        rest.remove_suffix(1);
    }
    std::string digits(rest);
    if (digits.size() > 2 && digits[digits.size() - 2] == '.')
        digits.erase(digits.size() - 2, 1);
    const auto capability = parseUnsigned(digits);
    if (!capability || *capability < 20 || *capability > 999)
        throw badInput("{} is not a target. Write sm_90 for machine code, or compute_90 for PTX.", quote(text));
    target.capability = static_cast<int>(*capability);
    return target;
}

std::string Target::name() const {
    std::string text = fmt::format("{}_{}", isPtx ? "compute" : "sm", capability);
    return variant != '\0' ? text + variant : text;
}

bool Target::runsOn(int deviceCapability) const {
    if (variant == 'a')
        return deviceCapability == capability;
    const bool isSameFamily = deviceCapability / 10 == capability / 10;
    return deviceCapability >= capability && (isSameFamily || (isPtx && variant != 'f'));
}

void writeValue(CborWriter& writer, const Target& value) {
    writer.text(value.name());
}

void readValue(CborReader& reader, Target& value) {
    value = Target::parse(reader.text());
}

} // namespace kp
