#include "ui/kit/code/cuda_lexer.h"

#include "core/source/language/builtins.h"
#include "ui/kit/theme/theme.h"

namespace kp::ui {
namespace {

constexpr const char* cudaWords =
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__ __forceinline__ __noinline__ "
    "__launch_bounds__ __cluster_dims__ __grid_constant__ __align__ threadIdx blockIdx blockDim gridDim warpSize "
    "__syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __syncwarp __threadfence __threadfence_block "
    "__threadfence_system __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync "
    "__all_sync __match_any_sync __reduce_add_sync __activemask __ldg __popc __clz __ffs __nanosleep __trap "
    "atomicAdd atomicSub atomicExch atomicMin atomicMax atomicInc atomicDec atomicCAS atomicAnd atomicOr atomicXor";

std::string typeWords() {
    std::string words = "void bool signed unsigned size_t ptrdiff_t int8_t int16_t int32_t int64_t uint8_t uint16_t "
                        "uint32_t uint64_t dim3 half half2 __half __half2 __nv_bfloat16 __nv_bfloat162 nv_bfloat16";
    for (const char* base : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong",
                             "ulonglong", "float", "double"}) {
        for (const char* lanes : {"", "1", "2", "3", "4"})
            words.append(" ").append(base).append(lanes);
    }
    return words;
}

} // namespace

CudaLexer::CudaLexer(QObject* parent) : QsciLexerCPP(parent) {
    setFoldComments(true);
    setFoldCompact(false);
    setDefaultFont(fontFor(TextRole::Code));
    setFont(fontFor(TextRole::Code));
}

const char* CudaLexer::keywords(int set) const {
    static const std::string types = typeWords();
    switch (set) {
    case 1:
        return language::languageWords;
    case 2:
        return types.c_str();
    case 4:
        return cudaWords;
    default:
        return nullptr;
    }
}

void CudaLexer::refreshProperties() {
    QsciLexerCPP::refreshProperties();
    // The lexer does not know the build's defines, so it would grey out the wrong branches.
    Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
}

void CudaLexer::takeColorsFromTheme() {
    const SyntaxColors& syntax = theme().syntax;
    const auto paint = [this](const QColor& color, std::initializer_list<int> styles) {
        for (const int style : styles)
            setColor(color, style);
    };
    setDefaultPaper(theme().content);
    setDefaultColor(theme().text);
    setPaper(theme().content);
    setColor(theme().text);
    paint(syntax.comment, {Comment, CommentLine, CommentDoc, CommentLineDoc, CommentDocKeyword, CommentDocKeywordError,
                           PreProcessorComment, PreProcessorCommentLineDoc});
    paint(syntax.string, {DoubleQuotedString, SingleQuotedString, RawString, UnclosedString});
    paint(syntax.number, {QsciLexerCPP::Number, UserLiteral});
    paint(syntax.keyword, {Keyword});
    paint(syntax.type, {KeywordSet2});
    paint(syntax.cuda, {GlobalClass});
    paint(syntax.directive, {PreProcessor});
    paint(theme().mutedText, {Operator});
}

} // namespace kp::ui
