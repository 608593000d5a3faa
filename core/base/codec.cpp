#include "core/base/codec.h"

#include "core/base/error.h"

#include <cbor.h>

namespace kp {
namespace {

/// Types contain each other, so damaged data could otherwise exhaust the stack.
constexpr int deepestNesting = 1'000;

template <typename Value>
void appendHead(Bytes& target, std::size_t (*encodeHead)(Value, unsigned char*, std::size_t),
                std::type_identity_t<Value> value) {
    std::array<unsigned char, 1 + sizeof(std::uint64_t)> head{};
    target.insert(target.end(), head.data(), head.data() + encodeHead(value, head.data(), head.size()));
}

} // namespace

void CborWriter::null() {
    appendHead(m_bytes, cbor_encode_ctrl, CBOR_CTRL_NULL);
}

void CborWriter::boolean(bool value) {
    appendHead(m_bytes, cbor_encode_bool, value);
}

void CborWriter::unsignedInteger(std::uint64_t value) {
    appendHead(m_bytes, cbor_encode_uint, value);
}

void CborWriter::signedInteger(std::int64_t value) {
    appendHead(m_bytes, value < 0 ? cbor_encode_negint : cbor_encode_uint,
               static_cast<std::uint64_t>(value < 0 ? ~value : value));
}

void CborWriter::real(double value) {
    appendHead(m_bytes, cbor_encode_double, value);
}

void CborWriter::text(std::string_view value) {
    appendHead(m_bytes, cbor_encode_string_start, value.size());
    m_bytes.insert(m_bytes.end(), value.begin(), value.end());
}

void CborWriter::bytes(ByteView value) {
    appendHead(m_bytes, cbor_encode_bytestring_start, value.size());
    m_bytes.insert(m_bytes.end(), value.begin(), value.end());
}

void CborWriter::beginList(std::size_t items) {
    appendHead(m_bytes, cbor_encode_array_start, items);
}

void CborWriter::beginMap(std::size_t pairs) {
    appendHead(m_bytes, cbor_encode_map_start, pairs);
}

struct CborReader::Item {
    enum Kind { Unsupported, Null, Boolean, Unsigned, Negative, Real, Text, Binary, List, Map };

    Kind kind = Unsupported;
    std::uint64_t number = 0; ///< A whole value, or a count of items.
    double real = 0;
    ByteView contents;

    const Item& as(Kind wanted) const {
        if (kind != wanted)
            refuse("a value of the wrong type");
        return *this;
    }

    template <Kind Found, typename Value>
    static void note(void* item, Value value) {
        if constexpr (Found == Real)
            *static_cast<Item*>(item) = {.kind = Found, .real = value};
        else
            *static_cast<Item*>(item) = {Found, value};
    }

    template <Kind Found>
    static void noteString(void* item, cbor_data data, std::size_t length) {
        *static_cast<Item*>(item) = {.kind = Found, .contents = {data, length}};
    }

    static cbor_callbacks callbacks() {
        cbor_callbacks all = cbor_empty_callbacks;
        all.null = [](void* item) { static_cast<Item*>(item)->kind = Null; };
        all.boolean = note<Boolean>;
        all.uint8 = note<Unsigned>;
        all.uint16 = note<Unsigned>;
        all.uint32 = note<Unsigned>;
        all.uint64 = note<Unsigned>;
        all.negint8 = note<Negative>;
        all.negint16 = note<Negative>;
        all.negint32 = note<Negative>;
        all.negint64 = note<Negative>;
        all.float2 = note<Real>;
        all.float4 = note<Real>;
        all.float8 = note<Real>;
        all.string = noteString<Text>;
        all.byte_string = noteString<Binary>;
        all.array_start = note<List>;
        all.map_start = note<Map>;
        return all;
    }
};

void CborReader::refuse(std::string_view cause) {
    throw systemFailure("Malformed data: it holds {}.", cause);
}

CborReader::Item CborReader::next() {
    static const cbor_callbacks callbacks = Item::callbacks();
    Item item;
    const cbor_decoder_result result = cbor_stream_decode(m_rest.data(), m_rest.size(), &callbacks, &item);
    if (result.status != CBOR_DECODER_FINISHED || item.contents.size() >= m_rest.size())
        refuse("an item that is damaged or cut short");
    if (item.kind == Item::Unsupported)
        refuse("a tag or an item without a length");
    m_rest = m_rest.subspan(result.read);
    return item;
}

bool CborReader::skipNull() {
    if (CborReader(m_rest).next().kind != Item::Null)
        return false;
    next();
    return true;
}

bool CborReader::isAtBytes() const {
    return CborReader(m_rest).next().kind == Item::Binary;
}

bool CborReader::boolean() {
    return next().as(Item::Boolean).number != 0;
}

std::uint64_t CborReader::unsignedInteger() {
    return next().as(Item::Unsigned).number;
}

std::int64_t CborReader::signedInteger() {
    const Item item = next();
    return static_cast<std::int64_t>(item.kind == Item::Negative ? ~item.number : item.as(Item::Unsigned).number);
}

double CborReader::real() {
    return next().as(Item::Real).real;
}

std::string_view CborReader::text() {
    return asText(next().as(Item::Text).contents);
}

ByteView CborReader::bytes() {
    return next().as(Item::Binary).contents;
}

std::size_t CborReader::enter(std::uint64_t items) {
    if (items > m_rest.size())
        refuse("a list that is cut short");
    if (++m_depth > deepestNesting)
        refuse("lists that are nested too deeply");
    return items;
}

std::size_t CborReader::beginList() {
    return enter(next().as(Item::List).number);
}

std::size_t CborReader::beginMap() {
    return enter(next().as(Item::Map).number);
}

void CborReader::beginListOf(std::size_t items) {
    if (beginList() != items)
        refuse("a list of the wrong length");
}

void CborReader::skip() {
    const Item item = next();
    if (item.kind != Item::List && item.kind != Item::Map)
        return;
    for (std::size_t left = enter(item.number) * (item.kind == Item::Map ? 2 : 1); left > 0; --left)
        skip();
    end();
}

void CborReader::requireEnd() const {
    if (!m_rest.empty())
        refuse("more than one value");
}

} // namespace kp
