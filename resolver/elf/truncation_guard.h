#pragma once

namespace heatline {

/// Binaries are mapped, and reading a mapped file that someone has since cut short raises SIGBUS. From this
/// call on such a read gives zeros instead. Whoever reads checks ElfImage::isIntact() before using a result.
void surviveTruncatedMappings();

}  // namespace heatline
