#pragma once

// CBOR for cache entries and worker messages. A struct is a map from its members' names (members.h), an enum is its
// name, and a variant is the index of its alternative followed by that. A reader skips keys that it does not know and
// leaves absent members at their defaults, so members can be added without a new format version.

#include "core/base/bytes.h"
#include "core/base/enum_names.h"
#include "core/base/members.h"

#include <filesystem>
#include <map>
#include <string>
#include <variant>

namespace kp {

class CborWriter {
public:
    void null();
    void boolean(bool value);
    void unsignedInteger(std::uint64_t value);
    void signedInteger(std::int64_t value);
    void real(double value);
    void text(std::string_view value);
    void bytes(ByteView value);
    void beginList(std::size_t items);
    void beginMap(std::size_t pairs);

    Bytes take() { return std::move(m_bytes); }

private:
    Bytes m_bytes;
};

/// Reads one item after another, and builds no tree. Each call throws Error where the data holds something else.
class CborReader {
public:
    explicit CborReader(ByteView bytes) : m_rest(bytes) {}

    /// Takes a null where one comes next.
    bool skipNull();
    bool isAtBytes() const;
    bool boolean();
    std::uint64_t unsignedInteger();
    std::int64_t signedInteger();
    double real();
    std::string_view text();
    ByteView bytes();
    /// These give the number of items or pairs. Call end() after the last.
    std::size_t beginList();
    std::size_t beginMap();
    void end() { --m_depth; }
    void beginListOf(std::size_t items);
    void skip();
    void requireEnd() const;

    [[noreturn]] static void refuse(std::string_view cause);

private:
    struct Item;
    Item next();
    std::size_t enter(std::uint64_t items);

    ByteView m_rest;
    int m_depth = 0;
};

namespace codec {

template <typename T, template <typename...> typename Template>
inline constexpr bool isA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;

template <typename T>
concept HasOwnForm = requires(CborReader& reader, T& value) {
    readValue(reader, value);
};

template <typename T>
void write(CborWriter& writer, const T& value) {
    if constexpr (HasOwnForm<T>) {
        writeValue(writer, value);
    } else if constexpr (std::is_same_v<T, bool>) {
        writer.boolean(value);
    } else if constexpr (std::is_unsigned_v<T>) {
        writer.unsignedInteger(value);
    } else if constexpr (std::is_integral_v<T>) {
        writer.signedInteger(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        writer.real(value);
    } else if constexpr (NamedEnum<T>) {
        writer.text(nameOf(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
        writer.text(value);
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
        writer.text(value.native());
    } else if constexpr (std::is_same_v<T, Bytes>) {
        writer.bytes(value);
    } else if constexpr (std::is_empty_v<T>) {
        writer.null();
    } else if constexpr (isA<T, std::optional>) {
        value ? write(writer, *value) : writer.null();
    } else if constexpr (isA<T, std::variant>) {
        writer.beginList(2);
        writer.unsignedInteger(value.index());
        std::visit([&](const auto& held) { write(writer, held); }, value);
    } else if constexpr (isA<T, std::map>) {
        writer.beginMap(value.size());
        for (const auto& [key, item] : value) {
            writer.text(key);
            write(writer, item);
        }
    } else if constexpr (requires { value.begin(); }) {
        writer.beginList(value.size());
        for (const typename T::value_type& item : value)
            write(writer, item);
    } else {
        std::size_t count = 0;
        forEachMember(&value, value, [&](std::string_view /*name*/, const auto& /*member*/) { ++count; });
        writer.beginMap(count);
        forEachMember(&value, value, [&](std::string_view name, const auto& member) {
            writer.text(name);
            write(writer, member);
        });
    }
}

template <typename T>
void read(CborReader& reader, T& value);

template <typename Variant, std::size_t... Indices>
void readAlternative(CborReader& reader, Variant& value, std::index_sequence<Indices...> /*all*/) {
    const std::uint64_t index = reader.unsignedInteger();
    if (!((index == Indices && (read(reader, value.template emplace<Indices>()), true)) || ...))
        CborReader::refuse("an unknown kind of message");
}

template <typename T>
void read(CborReader& reader, T& value) {
    if constexpr (HasOwnForm<T>) {
        readValue(reader, value);
    } else if constexpr (std::is_same_v<T, bool>) {
        value = reader.boolean();
    } else if constexpr (std::is_unsigned_v<T>) {
        value = static_cast<T>(reader.unsignedInteger());
    } else if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(reader.signedInteger());
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(reader.real());
    } else if constexpr (NamedEnum<T>) {
        const std::optional<T> named = enumNamed<T>(reader.text());
        if (!named)
            CborReader::refuse("an unknown name");
        value = *named;
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
        value = reader.text();
    } else if constexpr (std::is_same_v<T, Bytes>) {
        const ByteView bytes = reader.bytes();
        value.assign(bytes.begin(), bytes.end());
    } else if constexpr (std::is_empty_v<T>) {
        reader.skip();
    } else if constexpr (isA<T, std::optional>) {
        reader.skipNull() ? value.reset() : read(reader, value.emplace());
    } else if constexpr (isA<T, std::variant>) {
        reader.beginListOf(2);
        readAlternative(reader, value, std::make_index_sequence<std::variant_size_v<T>>());
        reader.end();
    } else if constexpr (isA<T, std::map>) {
        for (std::size_t left = reader.beginMap(); left > 0; --left)
            read(reader, value[std::string(reader.text())]);
        reader.end();
    } else if constexpr (isA<T, std::vector>) {
        value.clear();
        for (std::size_t left = reader.beginList(); left > 0; --left) {
            if constexpr (std::is_same_v<T, std::vector<bool>>)
                value.push_back(reader.boolean());
            else
                read(reader, value.emplace_back());
        }
        reader.end();
    } else if constexpr (requires { value.begin(); }) {
        reader.beginListOf(value.size());
        for (auto& item : value)
            read(reader, item);
        reader.end();
    } else {
        for (std::size_t left = reader.beginMap(); left > 0; --left) {
            const std::string_view key = reader.text();
            bool isKnown = false;
            forEachMember(&value, value, [&](std::string_view name, auto& member) {
                if (name == key) {
                    isKnown = true;
                    read(reader, member);
                }
            });
            if (!isKnown)
                reader.skip();
        }
        reader.end();
    }
}

} // namespace codec

template <typename T>
Bytes encode(const T& value) {
    CborWriter writer;
    codec::write(writer, value);
    return writer.take();
}

/// Throws Error for malformed data.
template <typename T>
T decode(ByteView bytes) {
    CborReader reader(bytes);
    T value;
    codec::read(reader, value);
    reader.requireEnd();
    return value;
}

} // namespace kp
