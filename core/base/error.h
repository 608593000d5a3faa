#pragma once

#include "core/base/enum_names.h"

#include <fmt/format.h>

#include <stdexcept>
#include <stop_token>
#include <string>

namespace kp {

enum class ErrorKind {
    BadInput,  ///< The user can mend it by changing a file, an option or a field.
    Missing,   ///< The machine lacks something: NVRTC, a driver, a GPU.
    System,    ///< The operating system, the driver or a worker failed.
    Cancelled, ///< The caller asked to stop.
};

constexpr auto enumNames(ErrorKind /*tag*/) {
    using enum ErrorKind;
    return EnumNames<ErrorKind, 4>{
        {{BadInput, "bad-input"}, {Missing, "missing"}, {System, "system"}, {Cancelled, "cancelled"}}};
}

/// Why a request could not be carried out, in words for the user. A compile error or a kernel fault is a result,
/// never an Error.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), m_kind(kind) {}

    ErrorKind kind() const { return m_kind; }

private:
    ErrorKind m_kind;
};

template <typename... Args>
Error badInput(fmt::format_string<Args...> format, Args&&... args) {
    return {ErrorKind::BadInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error missing(fmt::format_string<Args...> format, Args&&... args) {
    return {ErrorKind::Missing, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error systemFailure(fmt::format_string<Args...> format, Args&&... args) {
    return {ErrorKind::System, fmt::format(format, std::forward<Args>(args)...)};
}

inline Error cancelled() {
    return {ErrorKind::Cancelled, "Stopped."};
}

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw cancelled();
}

/// Runs `action`, and puts "`subject`: " before the message of bad input that does not name the subject already.
template <typename Action>
auto concerning(std::string_view subject, const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        const std::string_view message = error.what();
        if (error.kind() != ErrorKind::BadInput || message.starts_with(subject))
            throw;
        throw badInput("{}: {}", subject, message);
    }
}

} // namespace kp
