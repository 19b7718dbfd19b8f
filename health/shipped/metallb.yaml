# Source: metallb/metallb, config/crd/bases.

# These declare a status subresource, which is empty or, for a pool, only counts addresses.
- {apiVersion: metallb.io/v1beta1, kind: IPAddressPool, current: 'true'}
- {apiVersion: metallb.io/v1beta1, kind: L2Advertisement, current: 'true'}
- {apiVersion: metallb.io/v1beta1, kind: BGPAdvertisement, current: 'true'}
- {apiVersion: metallb.io/v1beta1, kind: BFDProfile, current: 'true'}
- {apiVersion: metallb.io/v1beta1, kind: Community, current: 'true'}
- {apiVersion: metallb.io/v1beta2, kind: BGPPeer, current: 'true'}
