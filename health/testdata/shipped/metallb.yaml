- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: IPAddressPool, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: L2Advertisement, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: BGPAdvertisement, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: BFDProfile, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: Community, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta2, kind: BGPPeer, metadata: {name: a, generation: 2}}
