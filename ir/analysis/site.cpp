#include "ir/analysis/site.hpp"

#include "ir/analysis/facts.hpp"

#include <numeric>
#include <set>

namespace weir::ir {
namespace {

Residue residue_of(const Program& program, const Expr& index) {
  Residue residue;
  for (const auto& [monomial, coefficient] : affine::expand(program, index).terms) {
    if (monomial.empty()) {
      residue.offset = coefficient;
    } else {
      residue.modulus = std::gcd(residue.modulus, coefficient);
    }
  }
  return residue;
}

} // namespace

Site faultless_site(const Context& shared, const Access& access) {
  Site site{&access, facts_beyond(shared, access.context), access.memlet.operands()};
  for (Fact& fact : site.facts) {
    fact.condition = without_checks(fact.condition);
  }
  for (Expr& index : site.indices) {
    index = without_checks(index);
    site.residues.push_back(residue_of(shared.program(), index));
  }
  return site;
}

std::vector<Site> faultless_sites(const Context& shared, std::span<const Access> accesses) {
  std::set<std::pair<Access::Kind, std::vector<Expr>>> seen;
  std::vector<Site> sites;
  for (const Access& access : accesses) {
    Site site = faultless_site(shared, access);
    std::vector<Expr> key = signature(site);
    if (const Write* write = access.write) {
      const bool is_constant = write->value.op() == Op::Constant;
      key.push_back(write->wcr ? write->wcr->function : is_constant ? write->value : write->target);
    }
    if (seen.emplace(access.kind, std::move(key)).second) {
      sites.push_back(std::move(site));
    }
  }
  return sites;
}

bool evidently_apart(const Site& a, const Site& b) {
  for (std::size_t d = 0; d < a.residues.size(); ++d) {
    const std::int64_t modulus = std::gcd(a.residues[d].modulus, b.residues[d].modulus);
    const std::int64_t gap = a.residues[d].offset - b.residues[d].offset;
    if ((modulus == 0 ? gap : gap % modulus) != 0) {
      return true;
    }
  }
  return false;
}

std::vector<Expr> signature(const Site& site) {
  std::vector<Expr> parts = {site.access->memlet};
  for (const Fact& fact : site.facts) {
    if (!fact.exact) {
      parts.push_back(boolean(false));
    }
    if (fact.condition.as_integer() != 1) {
      parts.push_back(fact.condition);
    }
  }
  return parts;
}

} // namespace weir::ir
